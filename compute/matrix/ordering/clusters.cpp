#include "compute/matrix/ordering/clusters.h"

#include "compute/core/parallel.h"
#include "compute/core/sort.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace spamm {
namespace {

/// A quarter of the default tile, so that whole clusters can still give a tile a round shape.
constexpr Index largestCluster = 8;

constexpr Index similarPerRow = 4;
constexpr Index edgesFollowed = 12;
constexpr float leastCosine = 0.5F;

/// As large as the row's largest entry, so that linked rows are alike too.
float diagonalOf(std::span<const Edge> row)
{
    return row.empty() ? 0.0F : row.front().weight;
}

/// Never zero.
float squaresOf(std::span<const Edge> row)
{
    float squares = std::numeric_limits<float>::min() + diagonalOf(row) * diagonalOf(row);
    for (const Edge& edge : row) {
        squares += edge.weight * edge.weight;
    }
    return squares;
}

/// Links each row to the few that are most like it, by the cosine between them. Strong edges would not do: in a
/// crystal those run from atom to atom, and the rows of one atom share none.
Graph similarRows(const Graph& graph)
{
    constexpr Index rowsPerTask = 1024;
    std::vector<float> inverseNorms(graph.size());
    parallelFor(ceilDiv(graph.size(), rowsPerTask), [&](Index task) {
        for (Index row = task * rowsPerTask; row < std::min(graph.size(), (task + 1) * rowsPerTask); ++row) {
            inverseNorms[row] = 1.0F / std::sqrt(squaresOf(graph[row]));
        }
    });
    const auto addProducts = [&](Index row, EdgeSums& sums) {
        const auto followed = graph[row].first(std::min(edgesFollowed, std::ssize(graph[row])));
        for (const Edge& edge : followed) {
            __builtin_prefetch(graph[edge.to].data());
        }
        // The edges that are followed stand for the whole row.
        const float scale = 1.0F / (squaresOf(followed) * inverseNorms[row]);
        for (const Edge& edge : followed) {
            const float share = edge.weight * scale;
            sums.add(edge.to, share * (diagonalOf(followed) + diagonalOf(graph[edge.to])));
            for (const Edge& next : graph[edge.to]) {
                sums.add(next.to, share * next.weight);
            }
        }
    };
    return EdgeSums::graphOf(graph.size(), addProducts, [&](std::span<Edge> edges) {
        Index count = 0;
        for (const Edge edge : edges) {
            edges[count] = {edge.to, edge.weight * inverseNorms[edge.to]};
            count += edges[count].weight >= leastCosine ? 1 : 0;
        }
        std::ranges::sort(edges.first(count), std::greater(), &Edge::weight);
        return std::min(count, similarPerRow);
    });
}

} // namespace

Groups clustersOfSimilarRows(const Graph& graph)
{
    const Graph similar = similarRows(graph);
    // Kruskal's method, with a limit on the size. A key has the weight, inverted, and then the number of its edge.
    constexpr std::uint64_t numberBits = (std::uint64_t{1} << 40U) - 1;
    std::vector<std::uint64_t> keys;
    keys.reserve(graph.size() * similarPerRow);
    for (Index row = 0; row < graph.size(); ++row) {
        for (Index number = row * similarPerRow; const Edge& edge : similar[row]) {
            keys.push_back((~std::bit_cast<std::uint64_t>(double{edge.weight}) & ~numberBits) | number++);
        }
    }
    sortAscending(keys);

    std::vector<std::int32_t> parents(graph.size(), -1); // A cluster's first row holds its size instead, negated.
    const auto firstOf = [&](Index row) {
        while (parents[row] >= 0) {
            row = parents[row];
        }
        return row;
    };
    for (const std::uint64_t key : keys) {
        const auto number = static_cast<Index>(key & numberBits);
        const Index row = number / similarPerRow;
        const auto [first, second] = std::minmax({firstOf(row), firstOf(similar[row][number % similarPerRow].to)});
        if (first != second && -(parents[first] + parents[second]) <= largestCluster) {
            parents[first] += std::exchange(parents[second], static_cast<std::int32_t>(first));
        }
    }
    std::int32_t count = 0;
    for (std::int32_t& parent : parents) {
        parent = parent < 0 ? count++ : parents[parent];
    }
    return {std::move(parents), count};
}

} // namespace spamm
