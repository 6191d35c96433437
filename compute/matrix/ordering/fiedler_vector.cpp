#include "compute/matrix/ordering/fiedler_vector.h"

#include <Eigen/Eigenvalues>

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

// Strongly linked nodes are merged, again and again, until few are left. Those are solved for exactly. On the way back
// each node takes the place of its group, and a few sweeps smooth out the steps. A Krylov method would need more steps
// the longer the graph is.

namespace spamm {
namespace {

constexpr Index mostSolvedExactly = 12;
constexpr int sweeps = 4;

struct Level {
    const Graph* graph = nullptr;
    std::vector<double> masses;        ///< The degrees of the original nodes that each one stands for.
    std::vector<std::int32_t> groupOf; ///< Its node in the next level.
};

std::vector<double> degreesOf(const Graph& graph)
{
    std::vector<double> degrees(graph.size());
    for (Index node = 0; node < graph.size(); ++node) {
        for (const Edge& edge : graph[node]) {
            degrees[node] += edge.weight;
        }
    }
    return degrees;
}

/// Each node joins the neighbour that it is most strongly linked to. Returns the number of groups: at most half.
Index formGroups(Level& level)
{
    const Graph& graph = *level.graph;
    // A heavy neighbour attracts less, and less again with each that joins it: groups stay small even around a hub.
    constexpr double afterJoining = 0.25;
    std::vector<double> attraction(graph.size());
    std::ranges::transform(level.masses, attraction.begin(), [](double mass) { return 1.0 / std::sqrt(mass); });
    level.groupOf.assign(graph.size(), -1);
    std::int32_t groups = 0;
    for (Index node = 0; node < graph.size(); ++node) {
        if (level.groupOf[node] >= 0) {
            continue;
        }
        const Index partner =
            std::ranges::max(graph[node], {}, [&](const Edge& edge) { return edge.weight * attraction[edge.to]; }).to;
        if (level.groupOf[partner] < 0) {
            level.groupOf[partner] = groups++;
        }
        level.groupOf[node] = level.groupOf[partner];
        attraction[node] *= afterJoining;
        attraction[partner] *= afterJoining;
    }
    return groups;
}

std::vector<double> solvedExactly(const Level& level)
{
    const Index size = level.graph->size();
    const Eigen::VectorXd roots = Eigen::VectorXd::Map(level.masses.data(), size).cwiseSqrt();
    Eigen::MatrixXd laplacian = Eigen::MatrixXd::Zero(size, size);
    for (Index node = 0; node < size; ++node) {
        for (const Edge& edge : (*level.graph)[node]) {
            laplacian(node, node) += edge.weight / level.masses[node];
            laplacian(edge.to, node) -= edge.weight / (roots[node] * roots[edge.to]);
        }
    }
    // Lifts the constant vector above all others, since the second eigenvalue may be zero to rounding as well.
    laplacian += 3.0 * laplacian.diagonal().maxCoeff() / roots.squaredNorm() * roots * roots.transpose();
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(laplacian);
    const Eigen::VectorXd places = solver.eigenvectors().col(0).cwiseQuotient(roots);
    return {places.begin(), places.end()};
}

/// To a mean of zero and a norm of one, by the masses.
void normalise(std::span<double> places, std::span<const double> masses)
{
    const double mean = std::transform_reduce(places.begin(), places.end(), masses.begin(), 0.0) /
                        std::reduce(masses.begin(), masses.end());
    double squares = 0.0;
    for (std::size_t node = 0; node < places.size(); ++node) {
        places[node] -= mean;
        squares += masses[node] * places[node] * places[node];
    }
    const double scale = squares > 0.0 ? 1.0 / std::sqrt(squares) : 1.0;
    for (double& place : places) {
        place *= scale;
    }
}

/// Gauss-Seidel on (L − λ·D)·x = 0, forwards and backwards in turn, with λ from the sweep before.
void smooth(const Level& level, std::span<double> places, double& eigenvalue, const Progress& progress)
{
    const Graph& graph = *level.graph;
    const std::vector<double> degrees = degreesOf(graph);
    for (int sweep = 0; sweep < sweeps; ++sweep) {
        progress.throwIfStopped();
        normalise(places, level.masses);
        double energy = 0.0;
        for (Index step = 0; step < graph.size(); ++step) {
            const Index node = sweep % 2 == 0 ? step : graph.size() - 1 - step;
            const double place = places[node];
            double pull = 0.0;
            for (const Edge& edge : graph[node]) {
                const double distance = places[edge.to] - place;
                pull += edge.weight * distance;
                energy += edge.weight * distance * distance;
            }
            places[node] += (pull + std::min(eigenvalue * level.masses[node], degrees[node]) * place) / degrees[node];
        }
        eigenvalue = energy / 2.0;
    }
}

double energyOf(const Graph& graph, std::span<const double> places)
{
    double energy = 0.0;
    for (Index node = 0; node < graph.size(); ++node) {
        for (const Edge& edge : graph[node]) {
            energy += edge.weight * (places[edge.to] - places[node]) * (places[edge.to] - places[node]);
        }
    }
    return energy / 2.0;
}

} // namespace

std::vector<double> fiedlerVector(const Graph& graph, const Progress& progress)
{
    std::deque<Graph> coarser;
    std::vector<Level> levels{{&graph, degreesOf(graph), {}}};
    while (levels.back().graph->size() > mostSolvedExactly) {
        progress.throwIfStopped();
        Level& level = levels.back();
        const Index groups = formGroups(level);
        if (groups < 2) {
            break;
        }
        std::vector<double> masses(groups);
        for (Index node = 0; node < level.graph->size(); ++node) {
            masses[level.groupOf[node]] += level.masses[node];
        }
        const Graph& merged = coarser.emplace_back(contracted(*level.graph, Groups(level.groupOf, groups)));
        levels.push_back({&merged, std::move(masses), {}});
    }

    std::vector<double> places(levels.back().graph->size());
    if (std::ssize(places) <= mostSolvedExactly) {
        places = solvedExactly(levels.back());
    } else {
        std::iota(places.begin(), places.end(), 0.0); // A star: every node has joined one hub, and any order will do.
    }
    normalise(places, levels.back().masses);
    double eigenvalue = energyOf(*levels.back().graph, places);
    for (levels.pop_back(); !levels.empty(); levels.pop_back()) {
        const Level& level = levels.back();
        std::vector<double> finer(level.groupOf.size());
        std::ranges::transform(level.groupOf, finer.begin(), [&](Index group) { return places[group]; });
        places = std::move(finer);
        smooth(level, places, eigenvalue, progress);
    }
    return places;
}

} // namespace spamm
