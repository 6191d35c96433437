#include "compute/matrix/ordering/spread_order.h"

#include "compute/matrix/ordering/default_order.h"
#include "compute/matrix/ordering/magnitude_graph.h"
#include "compute/matrix/ordering/spectral_order.h"
#include "compute/mpi/row_bands.h"
#include "compute/mpi/row_exchange.h"
#include "compute/sources/tile_pattern.h"

#include <cmath>

namespace spamm {
namespace {

struct Link {
    std::int32_t from = 0;
    std::int32_t to = 0;
    float weight = 0.0F;
};

/// A graph of which each rank has the links that leave some consecutive nodes.
class SpreadGraph {
public:
    /// Links between the same nodes are added up.
    SpreadGraph(mpi::Ranks& ranks, Index nodes, int holders, std::span<const Link> links)
        : m_bands(nodes, TileSize::T32, holders),
          m_own(ranks.rank() < holders ? m_bands.rowsOf(ranks.rank()) : Interval())
    {
        std::vector<std::vector<Link>> parts(ranks.size());
        for (const Link& link : links) {
            if (link.from != link.to) {
                parts[m_bands.ownerOfRow(link.from)].push_back(link);
            }
        }
        m_edges.resize(m_own.count);
        for (const std::vector<Link>& part : ranks.exchanged(parts)) {
            for (const Link& link : part) {
                m_edges[link.from - m_own.first].push_back({link.to, link.weight});
            }
        }
        for (std::vector<Edge>& edges : m_edges) {
            addUp(edges);
        }
    }

    const Interval& own() const { return m_own; }

    /// The heaviest first.
    std::span<const Edge> edgesOf(Index node) const { return m_edges[node - m_own.first]; }

    /// This rank's, between the nodes that these become.
    std::vector<Link> renamed(std::span<const std::int32_t> names) const
    {
        std::vector<Link> links;
        for (Index node = m_own.first; node < m_own.end(); ++node) {
            for (const Edge& edge : edgesOf(node)) {
                links.push_back({names[node], names[edge.to], edge.weight});
            }
        }
        return links;
    }

    /// For each place, from the first of this rank's nodes on, the node that comes there.
    Permutation ownOrder(const Progress& progress) const
    {
        if (m_own.count == 0) {
            return {};
        }
        const Graph inner(m_own.count, [&](Index node, std::vector<Edge>& edges) {
            for (const Edge& edge : m_edges[node]) {
                if (m_own.contains(edge.to)) {
                    edges.push_back({static_cast<std::int32_t>(edge.to - m_own.first), edge.weight});
                }
            }
        });
        Permutation order = std::move(spectralOrders(inner, progress).front());
        std::ranges::transform(order, order.begin(), [&](Index node) { return m_own.first + node; });
        return order;
    }

private:
    static void addUp(std::vector<Edge>& edges)
    {
        std::ranges::stable_sort(edges, {}, &Edge::to);
        std::vector<Edge> sums;
        for (const Edge& edge : edges) {
            (sums.empty() || sums.back().to != edge.to ? sums.emplace_back(edge.to) : sums.back()).weight +=
                edge.weight;
        }
        std::ranges::stable_sort(sums, std::greater(), &Edge::weight);
        edges = std::move(sums);
    }

    mpi::RowBands m_bands;
    Interval m_own;
    std::vector<std::vector<Edge>> m_edges;
};

/// Each node joins the neighbour that it is most strongly linked to, if their group stays within the limit. Returns the
/// group of each, and gives `rows`, which are those that each node stands for, those of the groups.
std::vector<std::int32_t> mergeNeighbours(mpi::Ranks& ranks, const SpreadGraph& graph, std::vector<Index>& rows,
                                          Index most)
{
    std::vector<std::int32_t> partners;
    for (Index node = graph.own().first; node < graph.own().end(); ++node) {
        std::pair best(0.0, static_cast<std::int32_t>(node));
        for (const Edge& edge : graph.edgesOf(node)) {
            const double pull = edge.weight / std::sqrt(static_cast<double>(rows[edge.to]));
            best = rows[node] + rows[edge.to] <= most ? std::max(best, {pull, edge.to}) : best;
        }
        partners.push_back(best.second);
    }
    partners = ranks.joined<std::int32_t>(partners);

    std::vector<std::int32_t> groupOf(rows.size(), -1);
    std::vector<Index> ofGroups;
    const auto groupFor = [&](Index node) {
        if (groupOf[node] < 0) {
            groupOf[node] = static_cast<std::int32_t>(ofGroups.size());
            ofGroups.push_back(rows[node]);
        }
        return groupOf[node];
    };
    for (Index node = 0; node < std::ssize(rows); ++node) {
        if (groupOf[node] < 0) {
            if (const std::int32_t group = groupFor(partners[node]);
                groupOf[node] < 0 && ofGroups[group] + rows[node] <= most) {
                groupOf[node] = group;
                ofGroups[group] += rows[node];
            }
            groupFor(node);
        }
    }
    rows = std::move(ofGroups);
    return groupOf;
}

/// For each row, its place in an order that keeps regions together, but is blind to what lies within small ones.
std::vector<std::int32_t> placesByRegion(mpi::Ranks& ranks, Index size, std::vector<Link> links,
                                         const Progress& progress)
{
    const Index mostNodes = std::max<Index>(size / std::max(ranks.size(), 16), 1);
    std::vector<Index> rows(size, 1);
    std::vector<std::int32_t> nodeOf(size);
    std::iota(nodeOf.begin(), nodeOf.end(), 0);
    for (Index at = std::ssize(links) - 1; at >= 0; --at) {
        links.push_back({links[at].to, links[at].from, links[at].weight});
    }
    // Rows without links never merge, and then cost little.
    for (Index before = 2 * size; std::ssize(rows) > mostNodes && 10 * std::ssize(rows) < 9 * before;) {
        progress.report("Finding an order", 0.0);
        before = std::ssize(rows);
        const SpreadGraph graph(ranks, before, ranks.size(), links);
        const std::vector<std::int32_t> groupOf = mergeNeighbours(ranks, graph, rows, 3 * size / mostNodes);
        links = graph.renamed(groupOf);
        std::ranges::transform(nodeOf, nodeOf.begin(), [&](std::int32_t node) { return groupOf[node]; });
    }
    Index place = 0;
    for (const Index node : ranks.joined<Index>(SpreadGraph(ranks, std::ssize(rows), 1, links).ownOrder(progress))) {
        place += std::exchange(rows[node], place);
    }
    std::ranges::transform(nodeOf, nodeOf.begin(),
                           [&](std::int32_t node) { return static_cast<std::int32_t>(rows[node]++); });
    return nodeOf;
}

} // namespace

SpreadOrdering::SpreadOrdering(mpi::Ranks& ranks, const SourcePtr& a, const SourcePtr& b, const Progress& progress)
    : m_ranks(ranks), m_progress(progress)
{
    const mpi::RowBands bands(a->rows(), TileSize::T32, ranks.size());
    const auto ownerOf = [&](Index row) { return bands.ownerOfRow(row); };
    m_own = bands.rowsOf(ranks.rank());
    m_a = mpi::routed(ranks, a, ownerOf, progress);
    m_b = b == a ? m_a : mpi::routed(ranks, b, ownerOf, progress);
}

bool SpreadOrdering::isScattered() const
{
    constexpr Index edge = edgeOf(TileSize::T32);
    const Interval wholeTiles{m_own.first / edge, m_own.count / edge};
    const Index scattered =
        wholeTiles.count > 0 && spamm::isScattered(*m_a, *m_b, m_progress, wholeTiles) ? m_own.count : 0;
    return 2 * m_ranks.sum(scattered) >= m_a->rows();
}

Permutation SpreadOrdering::gatheringOrder() const
{
    const Graph rows = magnitudeGraph(*m_a, *m_b, m_progress, m_own);
    std::vector<Link> links;
    for (Index row = 0; row < rows.size(); ++row) {
        for (const Edge& edge : rows[row]) {
            links.push_back({static_cast<std::int32_t>(m_own.first + row), edge.to, edge.weight});
        }
    }
    const std::vector<std::int32_t> placeOf = placesByRegion(m_ranks, m_a->rows(), links, m_progress);
    for (Link& link : links) {
        link = {placeOf[link.from], placeOf[link.to], link.weight};
    }
    Permutation order =
        m_ranks.joined<Index>(SpreadGraph(m_ranks, m_a->rows(), m_ranks.size(), links).ownOrder(m_progress));
    const Permutation rowAt = inverseOf({placeOf.begin(), placeOf.end()});
    std::ranges::transform(order, order.begin(), [&](Index place) { return rowAt[place]; });
    return order;
}

Index SpreadOrdering::occupiedTiles() const
{
    const std::vector<Index> inRows = occupiedInRows(*m_a, TileSize::T32, Precision::Fp64);
    return m_ranks.sum(std::reduce(inRows.begin(), inRows.end()));
}

} // namespace spamm
