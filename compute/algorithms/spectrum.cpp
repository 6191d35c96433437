#include "compute/algorithms/spectrum.h"

#include <Eigen/Eigenvalues>

#include <cmath>

namespace spamm {
namespace {

struct Tridiagonal {
    std::vector<double> diagonal;
    std::vector<double> beside;
    bool isComplete = false; ///< It has every distinct eigenvalue of the matrix.
};

Tridiagonal lanczos(const DeviceMatrix& matrix, const Vectors& start, Index steps)
{
    Tridiagonal found;
    Vectors current = start.scaled(1.0 / start.norm());
    Vectors other = matrix * current;
    const double size = other.norm();
    for (;;) {
        found.diagonal.push_back(other.dot(current));
        other.add(-found.diagonal.back(), current);
        const double length = other.norm();
        found.isComplete = length <= 1e-14 * size;
        if (found.isComplete || std::ssize(found.diagonal) == steps) {
            return found;
        }
        found.beside.push_back(length);
        other = std::exchange(current, other.scaled(1.0 / length));
        other.addProduct(1.0, matrix, current, -length);
    }
}

} // namespace

Spectrum::Spectrum(const DeviceMatrix& matrix, const Probes& probes) : m_size(matrix.layout().rows)
{
    // The probes hold each eigenvector with a weight of about 1/n. One that lies a share δ of the width beyond the
    // others grows by e^(2√δ) in each step, and so cannot stay hidden for longer than this.
    const double growthNeeded = std::acosh(2.0 * std::sqrt(static_cast<double>(m_size)));
    const Index steps = 4 + static_cast<Index>(1.4 * growthNeeded);
    const double hidden = std::pow(growthNeeded / static_cast<double>(2 * steps), 2);

    const Tridiagonal found = lanczos(matrix, probes.gaussian(), steps);
    const auto view = [](const std::vector<double>& values) {
        return Eigen::Map<const Eigen::VectorXd>(values.data(), std::ssize(values));
    };
    // The solver judges convergence as if the entries were near 1.
    const double scale =
        view(found.diagonal).lpNorm<1>() + view(found.beside).lpNorm<1>() + std::numeric_limits<double>::min();
    Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
    solver.computeFromTridiagonal(view(found.diagonal) / scale, view(found.beside) / scale);
    for (Index node = 0; node < std::ssize(found.diagonal); ++node) {
        m_nodes.push_back(scale * solver.eigenvalues()(node));
        m_weights.push_back(std::pow(solver.eigenvectors()(0, node), 2));
    }
    m_margin = (m_nodes.back() - m_nodes.front()) * (found.isComplete ? 0.01 : hidden);
}

GapEdges Spectrum::around(Index occupied) const
{
    // The share of the eigenvalues below a node lies between the sums of the weights without and with it (Chebyshev,
    // Markov and Stieltjes), give or take the noise of the probes.
    const auto size = static_cast<double>(m_size);
    const double share = static_cast<double>(occupied) / size;
    const double doubt = 6.0 * std::sqrt(2.0 * share * (1.0 - share) / (size * DeviceVectors::count));
    GapEdges edges{lowerBound(), upperBound()};
    double below = 0.0;
    for (std::size_t node = 0; node < m_nodes.size(); ++node) {
        if (below > share + doubt) {
            edges.lumo = m_nodes[node];
            break;
        }
        below += m_weights[node];
        if (below < share - doubt) {
            edges.homo = m_nodes[node];
        }
    }
    return edges;
}

} // namespace spamm
