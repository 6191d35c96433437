#include "compute/algorithms/magnitude_graph.h"

#include "compute/core/parallel.h"
#include "compute/matrix/nonzero_rows.h"

#include <algorithm>
#include <cmath>

namespace spamm {
namespace {

constexpr std::string_view activity = "Finding the large entries";

/// Enough to fill the row of two default tiles, and few enough that the graph grows only with the rows.
constexpr std::size_t edgesPerRow = 64;

/// Of the largest. Anything weaker links nothing, and could underflow in the eigenvector work.
constexpr double weakestWeight = 1e-100;

std::vector<Edge> largestOf(Index row, const SparseRow& entries)
{
    std::vector<Edge> edges;
    double toBeat = 0.0;
    const auto keepLargest = [&] {
        if (edges.size() > edgesPerRow) {
            std::ranges::nth_element(edges, edges.begin() + edgesPerRow - 1, std::greater(), &Edge::weight);
            edges.resize(edgesPerRow);
            toBeat = edges.back().weight;
        }
    };
    // Outwards from the diagonal: a row that already decays then displaces little, and ties go to near neighbours.
    const Index count = std::ssize(entries.cols);
    const Index diagonal = std::ranges::lower_bound(entries.cols, row) - entries.cols.begin();
    for (Index step = 0; step < std::max(diagonal, count - diagonal); ++step) {
        for (const Index at : {diagonal + step, diagonal - 1 - step}) {
            if (at >= 0 && at < count && std::abs(entries.values[at]) > toBeat && entries.cols[at] != row) {
                edges.push_back({entries.cols[at], std::abs(entries.values[at])});
            }
        }
        if (edges.size() >= 2 * edgesPerRow) {
            keepLargest();
        }
    }
    keepLargest();
    edges.shrink_to_fit();
    return edges;
}

void addEdgesOf(const MatrixSource& source, Graph& graph, const Progress& progress)
{
    Graph directed(source.rows());
    forEachNonzeroRow(source, progress, activity,
                      [&](Index row, const SparseRow& entries) { directed[row] = largestOf(row, entries); });
    double largest = 0.0;
    for (const std::vector<Edge>& edges : directed) {
        for (const Edge& edge : edges) {
            largest = std::max(largest, edge.weight);
        }
    }
    for (Index from = 0; from < source.rows(); ++from) {
        progress.throwIfStopped();
        for (const Edge& edge : directed[from]) {
            if (const double weight = edge.weight / largest; weight >= weakestWeight) {
                graph[from].push_back({edge.to, weight});
                graph[edge.to].push_back({from, weight});
            }
        }
    }
}

void mergeRepeats(std::vector<Edge>& edges)
{
    // The larger, which unlike a sum comes out the same at both ends whatever the order.
    std::ranges::sort(edges, {}, [](const Edge& edge) { return std::pair(edge.to, -edge.weight); });
    edges.erase(std::ranges::unique(edges, {}, &Edge::to).begin(), edges.end());
    edges.shrink_to_fit();
}

} // namespace

Graph magnitudeGraph(const Problem& problem, const Progress& progress)
{
    Graph graph(problem.a->rows());
    addEdgesOf(*problem.a, graph, progress);
    if (problem.b != problem.a) {
        addEdgesOf(*problem.b, graph, progress);
    }
    parallelFor(std::ssize(graph), progress.silent(), activity, [&](Index node) { mergeRepeats(graph[node]); });
    return graph;
}

} // namespace spamm
