#pragma once

#include "compute/core/index.h"

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace spamm {

struct Edge {
    std::int32_t to = 0;
    float weight = 0.0F; ///< Positive.
};

/// The edges that leave each node. None is a loop.
class Graph {
public:
    /// Calls append() for each node, on all threads. It adds that node's edges to those of the nodes before.
    Graph(Index size, const std::function<void(Index node, std::vector<Edge>& edges)>& append);

    Graph(Graph&&) = default;
    Graph& operator=(Graph&&) = default;

    Index size() const { return std::ssize(m_edgesOf); }
    std::span<const Edge> operator[](Index node) const { return m_edgesOf[node]; }

private:
    std::vector<std::vector<Edge>> m_batches;
    std::vector<std::span<const Edge>> m_edgesOf;
};

/// Adds up those of one node's edges that lead to the same neighbour.
class alignas(64) EdgeSums {
public:
    void add(std::int32_t to, float weight)
    {
        m_neighbours[m_count] = to;
        m_count += m_weights[to] == 0.0F ? 1 : 0;
        m_weights[to] += weight;
    }

    /// The graph of what add() is given for each node, without loops. thin(), if any, returns how many of them stay.
    static Graph graphOf(Index size, const std::function<void(Index node, EdgeSums& sums)>& add,
                         const std::function<Index(std::span<Edge> edges)>& thin = {});

private:
    std::vector<float> m_weights;
    std::vector<std::int32_t> m_neighbours;
    Index m_count = 0;
};

/// A partition of a graph's nodes.
struct Groups {
    std::vector<std::int32_t> groupOf;
    std::vector<std::int32_t> members; ///< Group after group.
    std::vector<Index> starts;         ///< Into the members, with their end.

    Groups(std::vector<std::int32_t> groupOfNodes, Index count);

    Index count() const { return std::ssize(starts) - 1; }
};

/// A node for each group, and an edge for the sum of those from one group to another.
Graph contracted(const Graph& graph, const Groups& groups);

/// Each edge at both of its ends, as the sum of its two directions.
Graph undirected(const Graph& graph);

} // namespace spamm
