#include "compute/algorithms/spectral_order.h"

#include "compute/core/parallel.h"
#include "compute/algorithms/fiedler_vector.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

namespace spamm {
namespace {

/// The order within the smallest tile changes nothing.
constexpr Index smallestPart = edgeOf(TileSize::T16);

/// A run of places in the order.
struct Part {
    Index first = 0;
    Index size = 0;
};

/// The graph among a part's nodes, which are numbered by their places in it.
Graph subgraph(const Graph& graph, const Permutation& order, const Permutation& placeOf, const Part& part)
{
    Graph inner(part.size);
    for (Index node = 0; node < part.size; ++node) {
        for (const Edge& edge : graph[order[part.first + node]]) {
            if (const Index to = placeOf[edge.to] - part.first; to >= 0 && to < part.size) {
                inner[node].push_back({to, edge.weight});
            }
        }
        std::ranges::sort(inner[node], {}, &Edge::to);
    }
    return inner;
}

/// A new order for a graph's nodes, and the sizes of the parts into which it falls.
struct Division {
    Permutation order;
    std::vector<Index> sizes;
};

/// Each part keeps the order that it had.
Division connectedParts(const Graph& graph)
{
    Division division;
    std::vector<bool> reached(graph.size());
    for (Index start = 0; start < std::ssize(graph); ++start) {
        if (reached[start]) {
            continue;
        }
        const Index first = std::ssize(division.order);
        reached[start] = true;
        division.order.push_back(start);
        for (Index next = first; next < std::ssize(division.order); ++next) {
            for (const Edge& edge : graph[division.order[next]]) {
                if (!reached[edge.to]) {
                    reached[edge.to] = true;
                    division.order.push_back(edge.to);
                }
            }
        }
        std::sort(division.order.begin() + first, division.order.end());
        division.sizes.push_back(std::ssize(division.order) - first);
    }
    return division;
}

/// How many nodes of the order come before the cut that is lightest for the pairs that it separates.
Index weakestCut(const Graph& graph, const Permutation& order)
{
    const Index size = std::ssize(order);
    // Cutting off less would make the recursion deep.
    const Index least = size / 8;
    const Permutation placeOf = inverseOf(order);
    double crossing = 0.0;
    std::pair best{std::numeric_limits<double>::infinity(), size / 2};
    for (Index before = 1; before <= size - least; ++before) {
        for (const Edge& edge : graph[order[before - 1]]) {
            crossing += placeOf[edge.to] >= before ? edge.weight : -edge.weight;
        }
        if (before >= least) {
            best = std::min(best, {crossing / static_cast<double>(before * (size - before)), before});
        }
    }
    return best.second;
}

/// Of a connected graph. Has no parts if no order was found.
Division bisect(const Graph& graph, const Progress& progress)
{
    const Index size = std::ssize(graph);
    Permutation order = identityPermutation(size);
    const std::optional<std::vector<double>> places = fiedlerVector(graph, progress);
    if (!places) {
        return {order, {}};
    }
    std::ranges::sort(order, {}, [&](Index node) { return std::pair((*places)[node], node); });

    // The eigenvector has no direction of its own, so it takes that of the order before.
    const auto middle = order.begin() + size / 2;
    if (std::reduce(order.begin(), middle) > std::reduce(order.end() - size / 2, order.end())) {
        std::ranges::reverse(order);
    }
    const Index before = weakestCut(graph, order);
    return {order, {before, size - before}};
}

/// Reorders each of the parts within itself, and returns the parts into which they fall that are worth more work.
std::vector<Part> divideEach(const Graph& graph, const std::vector<Part>& parts, Permutation& order,
                             const std::function<Division(const Graph&)>& divide)
{
    const Permutation before = order;
    const Permutation placeOf = inverseOf(order);
    std::vector<std::vector<Index>> sizes(parts.size());
    parallelFor(std::ssize(parts), [&](Index number) {
        const Part& part = parts[number];
        Division division = divide(subgraph(graph, before, placeOf, part));
        std::ranges::transform(division.order, order.begin() + part.first,
                               [&](Index node) { return before[part.first + node]; });
        sizes[number] = std::move(division.sizes);
    });
    std::vector<Part> smaller;
    for (std::size_t number = 0; number < parts.size(); ++number) {
        Index first = parts[number].first;
        for (const Index size : sizes[number]) {
            if (size > smallestPart) {
                smaller.push_back({first, size});
            }
            first += size;
        }
    }
    return smaller;
}

} // namespace

SpectralOrders spectralOrders(const Graph& graph, const Progress& progress)
{
    const Index size = std::ssize(graph);
    const auto expectedLevels = static_cast<double>(std::bit_width(graph.size()));
    SpectralOrders orders{{}, identityPermutation(size)};
    std::vector<Part> parts{{0, size}};
    for (int level = 0; !parts.empty(); ++level) {
        progress.report("Finding an order", std::min(1.0, level / expectedLevels));
        parts = divideEach(graph, parts, orders.bisected, connectedParts);
        parts = divideEach(graph, parts, orders.bisected, [&](const Graph& part) { return bisect(part, progress); });
        if (level == 0) {
            orders.sorted = orders.bisected;
        }
    }
    return orders;
}

} // namespace spamm
