#include "compute/matrix/ordering/spectral_order.h"

#include "compute/core/parallel.h"
#include "compute/matrix/ordering/fiedler_vector.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace spamm {
namespace {

/// The order within the smallest tile changes nothing.
constexpr Index smallestPart = edgeOf(TileSize::T16);

/// A second-level cache holds a number for each of so many nodes.
constexpr Index mostNodesInCache = Index{1} << 17;

/// A run of places in the order, and the graph among its nodes, which are numbered by those places.
struct Part {
    Index first = 0;
    Graph graph;
};

/// Those of nodes[at]. It fetches those of a later node meanwhile, as the nodes may lie anywhere in memory.
std::span<const Edge> edgesInTurn(const Graph& graph, std::span<const Index> nodes, Index at)
{
    constexpr Index lookAhead = 4;
    __builtin_prefetch(graph[nodes[std::min(at + lookAhead, std::ssize(nodes) - 1)]].data());
    return graph[nodes[at]];
}

Graph subgraph(const Graph& graph, const Permutation& order, const Permutation& placeOf, const Interval& places)
{
    const std::span<const Index> nodes = std::span(order).subspan(places.first, places.count);
    Graph inner;
    inner.reserve(places.count, std::transform_reduce(nodes.begin(), nodes.end(), Index{0}, std::plus(),
                                                      [&](Index node) { return std::ssize(graph[node]); }));
    for (Index at = 0; at < places.count; ++at) {
        for (const Edge& edge : edgesInTurn(graph, nodes, at)) {
            if (const Index to = placeOf[edge.to] - places.first; to >= 0 && to < places.count) {
                inner.addEdge(to, edge.weight);
            }
        }
        inner.endNode();
    }
    return inner;
}

/// A new order for a graph's nodes, and the sizes of the parts into which it falls.
struct Division {
    Permutation order;
    std::vector<Index> sizes;
};

/// Into its connected parts, each in the order in which a breadth-first search reaches its nodes.
Division breadthFirst(const Graph& graph)
{
    Division division;
    std::vector<std::uint8_t> reached(graph.size());
    for (Index start = 0; start < graph.size(); ++start) {
        if (reached[start] != 0) {
            continue;
        }
        const Index first = std::ssize(division.order);
        reached[start] = 1;
        division.order.push_back(start);
        for (Index next = first; next < std::ssize(division.order); ++next) {
            for (const Edge& edge : edgesInTurn(graph, division.order, next)) {
                if (reached[edge.to] == 0) {
                    reached[edge.to] = 1;
                    division.order.push_back(edge.to);
                }
            }
        }
        division.sizes.push_back(std::ssize(division.order) - first);
    }
    return division;
}

/// Each part keeps the order that it had.
Division connectedParts(const Graph& graph)
{
    Division division = breadthFirst(graph);
    if (division.sizes.size() == 1) {
        return {identityPermutation(graph.size()), division.sizes};
    }
    for (auto first = division.order.begin(); const Index size : division.sizes) {
        std::sort(first, first + size);
        first += size;
    }
    return division;
}

/// A tile across a cut holds rows from two places, and has the products of both. So a cut at this place of the whole
/// order counts as heavier by this factor. On water that saves a fifth of the products.
double penaltyAt(Index place)
{
    if (place % edgeOf(TileSize::T32) == 0) {
        return 1.0;
    }
    return place % edgeOf(TileSize::T16) == 0 ? 2.0 : 20.0;
}

/// How many nodes of the order come before the cut that is lightest for the pairs that it separates.
Index weakestCut(const Part& part, const Permutation& order)
{
    const Index size = std::ssize(order);
    // Cutting off less would make the recursion deep.
    const Index least = size / 8;
    const Permutation placeOf = inverseOf(order);
    double crossing = 0.0;
    std::pair best{std::numeric_limits<double>::infinity(), size / 2};
    for (Index before = 1; before <= size - least; ++before) {
        for (const Edge& edge : part.graph[order[before - 1]]) {
            crossing += placeOf[edge.to] >= before ? edge.weight : -edge.weight;
        }
        if (before >= least) {
            const auto pairs = static_cast<double>(before * (size - before));
            best = std::min(best, {penaltyAt(part.first + before) * crossing / pairs, before});
        }
    }
    return best.second;
}

/// Of a connected part.
Division bisect(const Part& part, const Progress& progress)
{
    const Index size = part.graph.size();
    std::vector<std::pair<double, Index>> placed;
    placed.reserve(size);
    for (const double place : fiedlerVector(part.graph, progress)) {
        placed.emplace_back(place, std::ssize(placed));
    }
    std::ranges::sort(placed);
    Permutation order(size);
    std::ranges::transform(placed, order.begin(), &std::pair<double, Index>::second);

    // The eigenvector has no direction of its own, so it takes that of the order before.
    const auto middle = order.begin() + size / 2;
    if (std::reduce(order.begin(), middle) > std::reduce(order.end() - size / 2, order.end())) {
        std::ranges::reverse(order);
    }
    const Index before = weakestCut(part, order);
    return {order, {before, size - before}};
}

/// Reorders the part within itself, and returns the parts into which it falls that are worth more work.
std::vector<Part> divided(Part part, const Division& division, Permutation& order)
{
    std::vector<Part> smaller;
    if (division.sizes.size() == 1) {
        if (part.graph.size() > smallestPart) {
            smaller.push_back(std::move(part));
        }
        return smaller;
    }
    const Permutation before(order.begin() + part.first, order.begin() + part.first + part.graph.size());
    std::ranges::transform(division.order, order.begin() + part.first, [&](Index node) { return before[node]; });
    const Permutation placeOf = inverseOf(division.order);
    for (Index first = 0; const Index size : division.sizes) {
        if (size > smallestPart) {
            smaller.push_back({part.first + first, subgraph(part.graph, division.order, placeOf, {first, size})});
        }
        first += size;
    }
    return smaller;
}

std::vector<Part> divideEach(std::vector<Part> parts, Permutation& order,
                             const std::function<Division(const Part&)>& divide)
{
    std::vector<std::vector<Part>> ofParts(parts.size());
    parallelFor(std::ssize(parts), [&](Index number) {
        const Division division = divide(parts[number]);
        ofParts[number] = divided(std::move(parts[number]), division, order);
    });
    std::vector<Part> smaller;
    for (std::vector<Part>& some : ofParts) {
        std::ranges::move(some, std::back_inserter(smaller));
    }
    return smaller;
}

} // namespace

SpectralOrders spectralOrders(Graph graph, const Progress& progress)
{
    const double expectedLevels = std::log2(static_cast<double>(graph.size()) + 1.0);
    SpectralOrders orders{{}, identityPermutation(graph.size())};
    if (graph.size() > mostNodesInCache) {
        // Neighbours get near numbers first, or every pass over a shuffled graph would wait for memory.
        orders.bisected = breadthFirst(graph).order;
        graph = subgraph(graph, orders.bisected, inverseOf(orders.bisected), {0, graph.size()});
    }
    std::vector<Part> parts;
    parts.push_back({0, std::move(graph)});
    for (int level = 0; !parts.empty(); ++level) {
        progress.report("Finding an order", std::min(1.0, level / expectedLevels));
        parts =
            divideEach(std::move(parts), orders.bisected, [](const Part& part) { return connectedParts(part.graph); });
        parts = divideEach(std::move(parts), orders.bisected, [&](const Part& part) { return bisect(part, progress); });
        if (level == 0) {
            orders.sorted = orders.bisected;
        }
    }
    return orders;
}

} // namespace spamm
