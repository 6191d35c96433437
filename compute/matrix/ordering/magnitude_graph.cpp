#include "compute/matrix/ordering/magnitude_graph.h"

#include "compute/sources/nonzero_rows.h"

#include <algorithm>
#include <cmath>

namespace spamm {
namespace {

constexpr std::string_view activity = "Finding the large entries";

/// Enough to fill the row of two default tiles, and few enough that the graph grows only with the rows.
constexpr std::size_t edgesPerRow = 64;

/// Of the largest. Anything weaker links nothing, and an Edge could not hold it.
constexpr double weakestWeight = 1e-30;

struct Link {
    Index to = 0;
    double weight = 0.0;
};

RowCells<double> largestOf(Index row, const SparseRow& entries)
{
    std::vector<Link> edges;
    double toBeat = 0.0;
    const auto keepLargest = [&] {
        if (edges.size() > edgesPerRow) {
            std::ranges::nth_element(edges, edges.begin() + edgesPerRow - 1, std::greater(), &Link::weight);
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
    std::ranges::sort(edges, {}, &Link::to);
    RowCells<double> cells;
    cells.cols.reserve(edges.size());
    cells.values.reserve(edges.size());
    for (const Link& edge : edges) {
        cells.add(edge.to, edge.weight);
    }
    return cells;
}

/// As shares of the largest.
SparseGrid<double> largeEntriesOf(const MatrixSource& source, const Progress& progress)
{
    std::vector<RowCells<double>> rows(source.rows());
    forEachNonzeroRow(source, progress, activity,
                      [&](Index row, const SparseRow& entries) { rows[row] = largestOf(row, entries); });
    SparseGrid<double> large(std::move(rows), source.cols());
    const double largest = large.largest();
    for (double& weight : large.values()) {
        weight /= largest;
    }
    return large;
}

} // namespace

Graph magnitudeGraph(const Problem& problem, const Progress& progress)
{
    std::vector<SparseGrid<double>> directions;
    Index mostEdges = 0;
    for (const SourcePtr& source : {problem.a, problem.b}) {
        if (directions.empty() || source != problem.a) {
            directions.push_back(largeEntriesOf(*source, progress));
            directions.push_back(transposed(directions.back()));
            mostEdges += 2 * directions.back().count();
        }
    }
    Graph graph;
    graph.reserve(problem.a->rows(), mostEdges);
    std::vector<double> weights(problem.a->rows());
    for (Index node = 0; node < problem.a->rows(); ++node) {
        progress.throwIfStopped();
        // The largest, which unlike a sum comes out the same at both ends whatever the order.
        for (const SparseGrid<double>& direction : directions) {
            const SparseRow row = direction.row(node);
            for (Index at = 0; at < row.size(); ++at) {
                weights[row.cols[at]] = std::max(weights[row.cols[at]], row.values[at]);
            }
        }
        for (const SparseGrid<double>& direction : directions) {
            for (const std::int32_t to : direction.row(node).cols) {
                if (const double weight = std::exchange(weights[to], 0.0); weight >= weakestWeight) {
                    graph.addEdge(to, static_cast<float>(weight));
                }
            }
        }
        graph.endNode();
    }
    return graph;
}

} // namespace spamm
