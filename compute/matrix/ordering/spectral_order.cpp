#include "compute/matrix/ordering/spectral_order.h"

#include "compute/core/parallel.h"
#include "compute/matrix/ordering/clusters.h"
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

/// A run of places in the order. Its clusters are shorter runs, and the nodes of its graph.
struct Part {
    std::vector<Index> starts; ///< Of the clusters, with their end.
    Graph graph;

    Index rowsOf(Index node) const { return starts[node + 1] - starts[node]; }
};

/// A new order for a part's clusters, and the places where the parts end into which it falls. Empty for no change.
struct Division {
    Permutation order;
    std::vector<Index> ends;
};

/// Into its connected parts, each in the order in which a breadth-first search reaches its nodes.
Division breadthFirst(const Part& part)
{
    Division division;
    std::vector<std::uint8_t> reached(part.graph.size());
    Index end = part.starts.front();
    for (Index start = 0; start < part.graph.size(); ++start) {
        if (std::exchange(reached[start], 1) != 0) {
            continue;
        }
        division.order.push_back(start);
        for (Index next = std::ssize(division.order) - 1; next < std::ssize(division.order); ++next) {
            end += part.rowsOf(division.order[next]);
            for (const Edge& edge : part.graph[division.order[next]]) {
                if (reached[edge.to] == 0) {
                    reached[edge.to] = 1;
                    division.order.push_back(edge.to);
                }
            }
        }
        division.ends.push_back(end);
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

/// The place of the cut that is lightest for the pairs of rows that it separates.
Index weakestCut(const Part& part, const Permutation& order)
{
    const Index size = part.starts.back() - part.starts.front();
    // Cutting off less would make the recursion deep.
    const Index least = size / 8;
    const Permutation rankOf = inverseOf(order);
    double crossing = 0.0;
    std::pair best{std::numeric_limits<double>::infinity(), size / 2};
    for (Index before = 0; const Index node : order) {
        double change = 0.0;
        for (const Edge& edge : part.graph[node]) {
            change += rankOf[edge.to] > rankOf[node] ? edge.weight : -edge.weight;
        }
        for (Index left = part.rowsOf(node) - 1; left >= 0; --left) {
            crossing += change / static_cast<double>(part.rowsOf(node));
            const Index place = part.starts.front() + ++before;
            if (before >= least && before <= size - least && (left == 0 || place % smallestPart == 0)) {
                const auto pairs = static_cast<double>(before * (size - before));
                best = std::min(best, {penaltyAt(place) * crossing / pairs, before});
            }
        }
    }
    return part.starts.front() + best.second;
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
    return {order, {weakestCut(part, order), part.starts.back()}};
}

/// The order so far, and its parts that are worth more work.
class Dissection {
public:
    Dissection(const Graph& rows, const Groups& clusters)
        : m_rows(rows), m_order(clusters.members.begin(), clusters.members.end()), m_placeOf(inverseOf(m_order))
    {
        if (rows.size() > smallestPart) {
            m_parts.push_back({clusters.starts, undirected(contracted(rows, clusters))});
        }
    }

    bool isDone() const { return m_parts.empty(); }
    const Permutation& order() const { return m_order; }

    void divideEach(const std::function<Division(const Part&)>& divide)
    {
        std::vector<Pieces> ofParts(m_parts.size());
        parallelFor(std::ssize(m_parts), [&](Index number) {
            Part part = std::move(m_parts[number]);
            if (const Division division = divide(part); division.order.empty()) {
                ofParts[number].parts.push_back(std::move(part));
            } else {
                ofParts[number] = divided(part, division);
            }
        });
        // This looks at the places of rows in other parts, so it waits until all have moved.
        parallelFor(std::ssize(ofParts), [&](Index number) { sortByPull(ofParts[number].cutCluster); });
        m_parts.clear();
        for (Pieces& pieces : ofParts) {
            std::ranges::move(pieces.parts, std::back_inserter(m_parts));
        }
    }

    /// Sorts the rows within those clusters that lie in two tiles.
    void sortAtTileEdges()
    {
        std::vector<Interval> across;
        for (const Part& part : m_parts) {
            for (Index node = 0; node < part.graph.size(); ++node) {
                if (part.starts[node] % smallestPart + part.rowsOf(node) > smallestPart) {
                    across.push_back({part.starts[node], part.rowsOf(node)});
                }
            }
        }
        parallelFor(std::ssize(across), [&](Index number) { sortByPull(across[number]); });
    }

private:
    struct Pieces {
        std::vector<Part> parts;
        Interval cutCluster; ///< The places of the one across the cut, if any. It is a node on either side.
    };

    Pieces divided(const Part& part, const Division& division)
    {
        const Permutation before(m_order.begin() + part.starts.front(), m_order.begin() + part.starts.back());
        std::vector<Index> starts{part.starts.front()};
        for (Index place = starts.front(); const Index node : division.order) {
            for (Index old = part.starts[node]; old < part.starts[node + 1]; ++old, ++place) {
                m_order[place] = before[old - starts.front()];
                m_placeOf[m_order[place]] = place;
            }
            starts.push_back(place);
        }
        const Permutation rankOf = inverseOf(division.order);
        Pieces pieces;
        for (Index first = starts.front(); const Index end : division.ends) {
            const Index lowest = std::ranges::upper_bound(starts, first) - starts.begin() - 1;
            const Index count = std::ranges::lower_bound(starts, end) - starts.begin() - lowest;
            if (starts[lowest] != first) {
                pieces.cutCluster = {starts[lowest], starts[lowest + 1] - starts[lowest]};
            }
            const auto appendInner = [&](Index node, std::vector<Edge>& edges) {
                for (const Edge& edge : part.graph[division.order[lowest + node]]) {
                    if (const Index to = rankOf[edge.to] - lowest; to >= 0 && to < count) {
                        edges.emplace_back(edge).to = static_cast<std::int32_t>(to);
                    }
                }
            };
            if (end - first > smallestPart) {
                std::vector<Index> inner(starts.begin() + lowest, starts.begin() + lowest + count + 1);
                inner.front() = first;
                inner.back() = end;
                pieces.parts.push_back({std::move(inner), Graph(count, appendInner)});
            }
            first = end;
        }
        return pieces;
    }

    /// Sorts a few rows by how much more they are tied to the rows after them than to those before.
    void sortByPull(const Interval& places)
    {
        std::vector<std::pair<double, Index>> pulled(places.count);
        for (Index step = 0; step < places.count * places.count; ++step) {
            const Index row = m_order[places.first + step % places.count];
            double pull = 0.0;
            double degree = std::numeric_limits<double>::min();
            for (const Edge& edge : m_rows[row]) {
                const Index other = m_placeOf[edge.to] - places.first;
                const double side = other < 0 ? -1.0 : 1.0;
                pull += edge.weight * (other >= 0 && other < places.count ? pulled[other].first : side);
                degree += edge.weight;
            }
            pulled[step % places.count] = {pull / degree, row};
        }
        std::ranges::sort(pulled);
        std::ranges::transform(pulled, m_order.begin() + places.first, &std::pair<double, Index>::second);
    }

    const Graph& m_rows;
    Permutation m_order;
    Permutation m_placeOf; ///< Right but for the order within a cluster that has been cut.
    std::vector<Part> m_parts;
};

/// How many tiles the edges of some of the tile rows fall into.
double tilesLinked(const Graph& rows, const Permutation& order)
{
    constexpr Index edge = edgeOf(TileSize::T32);
    constexpr Index samples = 32;
    const Permutation placeOf = inverseOf(order);
    std::vector<Index> lastLinkedBy(ceilDiv(rows.size(), edge), -1);
    double count = 0.0;
    for (Index first = 0; first < rows.size(); first += edge * ceilDiv(rows.size(), edge * samples)) {
        for (const Index row : std::span(order).subspan(first, std::min(edge, rows.size() - first))) {
            for (const Edge& link : rows[row]) {
                count += std::exchange(lastLinkedBy[placeOf[link.to] / edge], first) != first ? 1.0 : 0.0;
            }
        }
    }
    return count;
}

} // namespace

std::vector<Permutation> spectralOrders(const Graph& rows, const Progress& progress)
{
    const double expectedLevels = std::log2(static_cast<double>(rows.size()) + 1.0);
    const Groups clusters = clustersOfSimilarRows(rows);
    Dissection dissection(rows, clusters);
    Permutation sorted = dissection.order();
    for (int level = 0; !dissection.isDone(); ++level) {
        progress.report("Finding an order", std::min(1.0, level / expectedLevels));
        dissection.divideEach([&](const Part& part) {
            const Division division = breadthFirst(part);
            // Neighbours get near numbers first, or every pass over a large shuffled graph would wait for memory.
            const bool renumber = level == 0 && part.graph.size() > mostNodesInCache;
            return division.ends.size() > 1 || renumber ? division : Division();
        });
        dissection.divideEach([&](const Part& part) { return bisect(part, progress); });
        if (level == 0) {
            dissection.sortAtTileEdges();
            sorted = dissection.order();
        }
    }
    // The graph lacks the far entries, which favour the sorted order, so that stays in the running if it is close.
    constexpr double closeEnough = 1.25;
    const double ofSorted = tilesLinked(rows, sorted);
    const double ofBisected = tilesLinked(rows, dissection.order());
    std::vector<Permutation> orders{dissection.order()};
    if (ofSorted < closeEnough * ofBisected && sorted != orders.front()) {
        orders.insert(ofSorted < ofBisected ? orders.begin() : orders.end(), std::move(sorted));
    }
    return orders;
}

} // namespace spamm
