#include "compute/matrix/ordering/graph.h"

#include "compute/core/parallel.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace spamm {

Graph::Graph(Index size, const std::function<void(Index, std::vector<Edge>&)>& append) : m_edgesOf(size)
{
    constexpr Index batchSize = 128;
    constexpr Index usualDegree = 32;
    m_batches.resize(ceilDiv(size, batchSize));
    parallelFor(std::ssize(m_batches), [&](Index batch) {
        const Index first = batch * batchSize;
        const Index count = std::min(batchSize, size - first);
        std::array<Index, batchSize + 1> starts{};
        std::vector<Edge> edges;
        edges.reserve(count * std::min(size, usualDegree));
        for (Index at = 0; at < count; ++at) {
            append(first + at, edges);
            starts[at + 1] = std::ssize(edges);
        }
        for (Index at = 0; at < count; ++at) {
            m_edgesOf[first + at] = std::span(edges).subspan(starts[at], starts[at + 1] - starts[at]);
        }
        m_batches[batch] = std::move(edges);
    });
}

Graph EdgeSums::graphOf(Index size, const std::function<void(Index, EdgeSums&)>& add,
                        const std::function<Index(std::span<Edge>)>& thin)
{
    std::vector<EdgeSums> ofThreads(threadCount());
    const auto append = [&](Index node, std::vector<Edge>& edges) {
        EdgeSums& sums = ofThreads[threadIndex()];
        sums.m_weights.resize(size);
        sums.m_neighbours.resize(size + 1);
        add(node, sums);
        const Index first = std::ssize(edges);
        for (const std::int32_t to : std::span(sums.m_neighbours).first(std::exchange(sums.m_count, 0))) {
            if (const float weight = std::exchange(sums.m_weights[to], 0.0F); to != node) {
                edges.emplace_back() = {to, weight};
            }
        }
        if (thin) {
            edges.resize(first + thin(std::span(edges).subspan(first)));
        }
    };
    return {size, append};
}

Groups::Groups(std::vector<std::int32_t> groupOfNodes, Index count)
    : groupOf(std::move(groupOfNodes)), members(groupOf.size()), starts(count + 1)
{
    for (const std::int32_t group : groupOf) {
        ++starts[group];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (auto node = static_cast<std::int32_t>(groupOf.size()); node-- > 0;) {
        members[--starts[groupOf[node]]] = node;
    }
}

Graph contracted(const Graph& graph, const Groups& groups)
{
    return EdgeSums::graphOf(groups.count(), [&](Index group, EdgeSums& sums) {
        for (Index at = groups.starts[group]; at < groups.starts[group + 1]; ++at) {
            for (const Edge& edge : graph[groups.members[at]]) {
                sums.add(groups.groupOf[edge.to], edge.weight);
            }
        }
    });
}

Graph undirected(const Graph& graph)
{
    std::vector<Index> starts(graph.size() + 1);
    for (Index node = 0; node < graph.size(); ++node) {
        for (const Edge& edge : graph[node]) {
            ++starts[edge.to];
        }
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<Edge> arriving(starts.back());
    for (std::int32_t node = 0; node < graph.size(); ++node) {
        for (const Edge& edge : graph[node]) {
            arriving[--starts[edge.to]] = {node, edge.weight};
        }
    }
    return EdgeSums::graphOf(graph.size(), [&](Index node, EdgeSums& sums) {
        for (const Edge& edge : graph[node]) {
            sums.add(edge.to, edge.weight);
        }
        for (Index at = starts[node]; at < starts[node + 1]; ++at) {
            sums.add(arriving[at].to, arriving[at].weight);
        }
    });
}

} // namespace spamm
