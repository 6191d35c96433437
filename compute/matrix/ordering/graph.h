#pragma once

#include "compute/core/index.h"

#include <cstdint>
#include <span>
#include <vector>

namespace spamm {

struct Edge {
    std::int32_t to = 0;
    float weight = 0.0F; ///< Positive.
};

/// The edges of each node, in any order. Each edge is listed at both ends, and none is a loop.
class Graph {
public:
    Index size() const { return std::ssize(m_starts) - 1; }
    Index edgeCount() const { return std::ssize(m_edges); }

    std::span<const Edge> operator[](Index node) const
    {
        return std::span(m_edges).subspan(m_starts[node], m_starts[node + 1] - m_starts[node]);
    }

    void reserve(Index nodes, Index edges)
    {
        m_starts.reserve(nodes + 1);
        m_edges.reserve(edges);
    }

    /// A graph is built node by node: the edges of each, and then its end.
    void addEdge(Index to, float weight) { m_edges.push_back({static_cast<std::int32_t>(to), weight}); }
    void endNode() { m_starts.push_back(edgeCount()); }

private:
    std::vector<Index> m_starts{0};
    std::vector<Edge> m_edges;
};

} // namespace spamm
