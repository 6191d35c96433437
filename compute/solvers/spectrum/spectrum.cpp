#include "compute/solvers/spectrum/spectrum.h"

#include <Eigen/Eigenvalues>

#include <cmath>

namespace spamm {

Spectrum::Spectrum(const Operator& matrix, const Probes& probes, double margin) : m_size(probes.rows())
{
    constexpr Index leastSteps = 12; // For the quadrature.
    Lanczos lanczos(matrix, probes.gaussian());
    while (lanczos.steps() < leastSteps - 1) {
        lanczos.step();
    }
    const double leastShare = Probes::leastOverlap / static_cast<double>(m_size);
    double allowed = 0.0;
    do {
        lanczos.advance();
        m_bottom = lanczos.first().bottom(leastShare);
        m_top = lanczos.first().top(leastShare);
        allowed = margin * (m_top.seen - m_bottom.seen);
    } while (std::max(m_bottom.doubt(), m_top.doubt()) > allowed + 1e-14 * std::abs(m_top.seen));
    // So they also hold for the matrix that this one approximates.
    m_bottom.bound = std::min(m_bottom.bound, m_bottom.seen - allowed / 10);
    m_top.bound = std::max(m_top.bound, m_top.seen + allowed / 10);
    findQuadrature(lanczos.first());
}

Spectrum Spectrum::blurredBy(double blur) const
{
    Spectrum blurred = *this;
    blurred.m_bottom.bound -= blur;
    blurred.m_top.bound += blur;
    blurred.m_blur += blur;
    return blurred;
}

void Spectrum::findQuadrature(const Tridiagonal& recurrence)
{
    constexpr Index mostNodes = 100;
    const Index nodes = std::min(std::ssize(recurrence.diagonal), mostNodes);
    const Eigen::Map<const Eigen::VectorXd> diagonal(recurrence.diagonal.data(), nodes);
    const Eigen::Map<const Eigen::VectorXd> beside(recurrence.beside.data(), nodes - 1);
    // The solver judges convergence as if the entries were near 1.
    const double scale = diagonal.lpNorm<1>() + beside.lpNorm<1>() + std::numeric_limits<double>::min();
    Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
    solver.computeFromTridiagonal(diagonal / scale, beside / scale);
    for (Index node = 0; node < nodes; ++node) {
        m_nodes.push_back(scale * solver.eigenvalues()(node));
        m_weights.push_back(std::pow(solver.eigenvectors()(0, node), 2));
    }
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
            edges.lumo = m_nodes[node] + m_blur;
            break;
        }
        below += m_weights[node];
        if (below < share - doubt) {
            edges.homo = m_nodes[node] - m_blur;
        }
    }
    return edges;
}

} // namespace spamm
