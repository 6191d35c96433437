#include "compute/solvers/spectrum/frontier.h"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>

#include <cmath>

namespace spamm {
namespace {

using Columnwise = Eigen::MatrixXd;
using Rowwise = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Columnwise firstColumnsOf(const Vectors& vectors, Index columns)
{
    const Grid<double> entries = vectors.fetch();
    return Eigen::Map<const Rowwise>(entries.cells().data(), entries.rows(), entries.cols()).leftCols(columns);
}

Columnwise applied(const Operator& matrix, const Columnwise& block, const Probes& probes)
{
    Grid<double> entries(block.rows(), DeviceVectors::count);
    Eigen::Map<Rowwise>(entries.cells().data(), entries.rows(), entries.cols()).leftCols(block.cols()) = block;
    return firstColumnsOf(matrix(probes.vectorsOf(entries)), block.cols());
}

Columnwise overlapsOf(const Columnwise& one, const Columnwise& other)
{
    return one.transpose() * other;
}

Columnwise combined(const Columnwise& block, const Columnwise& coefficients)
{
    return block * coefficients;
}

/// By X − X².
Vectors timesLag(const DeviceMatrix& x, const Vectors& vectors)
{
    Vectors once = x * vectors;
    once.add(-1.0, x * once);
    return once;
}

/// Subspace iteration with X − X². The columns are orthonormal.
Columnwise unsettledOrbitals(const DeviceMatrix& x, const Probes& probes)
{
    const auto once = [&](const Vectors& vectors) { return timesLag(x, vectors); };
    const Index columns = std::min(probes.rows(), DeviceVectors::count);
    Columnwise block = firstColumnsOf(probes.gaussian(), columns);
    for (int round = 0; round < 3; ++round) {
        const Eigen::HouseholderQR<Columnwise> factors(
            applied([&](const Vectors& vectors) { return once(once(once(vectors))); }, block, probes));
        block = factors.householderQ() * Columnwise::Identity(probes.rows(), columns);
    }
    const Eigen::SelfAdjointEigenSolver<Columnwise> lags(overlapsOf(block, applied(once, block, probes)));
    const Index unsettled = (lags.eigenvalues().array() >= settledDistance * (1.0 - settledDistance)).count();
    return combined(block, lags.eigenvectors().rightCols(unsettled));
}

struct RitzValues {
    Eigen::VectorXd energies;
    double residual = 0.0;

    /// Of second order in the residual, where all other orbitals are far away.
    double doubtOf(const GapEdges& edges, const GapEdges& unsettled) const
    {
        const double distance =
            std::max(std::min(edges.homo - unsettled.homo, unsettled.lumo - edges.lumo) - residual, 0.0);
        return residual == 0.0 ? 0.0 : 2 * residual * residual / (distance + std::hypot(distance, 2 * residual));
    }
};

RitzValues ritzValuesOf(const ExactHamiltonian& h, const Columnwise& block, const Probes& probes)
{
    const Eigen::SelfAdjointEigenSolver<Columnwise> metric(overlapsOf(block, applied(h.timesMetric, block, probes)));
    const Columnwise lengths = metric.eigenvalues().cwiseSqrt().cwiseInverse().asDiagonal();
    const Columnwise orbitals = combined(block, combined(metric.eigenvectors(), lengths));
    const Columnwise timesH = applied(h.times, orbitals, probes);
    const Columnwise small = overlapsOf(orbitals, timesH);
    return {Eigen::SelfAdjointEigenSolver<Columnwise>(small).eigenvalues(),
            (timesH - combined(applied(h.timesMetric, orbitals, probes), small)).norm()};
}

} // namespace

std::optional<Frontier> frontierOf(const DeviceResult& x, Index occupied, const ExactHamiltonian& h,
                                   const GapEdges& unsettled, const Probes& probes)
{
    const Columnwise orbitals = unsettledOrbitals(*x.matrix, probes);
    const Index count = orbitals.cols();
    if (count < 2) {
        return std::nullopt;
    }
    const Columnwise timesX = applied(operatorOf(*x.matrix), orbitals, probes);
    const double occupation = overlapsOf(orbitals, timesX).trace();
    const double ownLag = occupation - timesX.squaredNorm();
    const double wholeLag = x.figures.trace - x.figures.norm * x.figures.norm;
    const RitzValues levels = ritzValuesOf(h, orbitals, probes);

    // The other eigenvalues of X together lie about as far from whole numbers as they lag.
    const double below = x.figures.trace - occupation;
    if (std::abs(below - std::round(below)) + std::abs(wholeLag - ownLag) <= 0.5) {
        const Index lumo = occupied - std::llround(below);
        if (lumo < 1 || lumo >= count) {
            return std::nullopt;
        }
        const GapEdges edges{levels.energies(lumo - 1), levels.energies(lumo)};
        return Frontier{edges, levels.doubtOf(edges, unsettled)};
    }
    // If one level has nearly all the lag, and the trace is nearly right, then that level is partly occupied.
    const double lagOfEach = ownLag / static_cast<double>(count);
    const bool isOneLevel = std::pow(timesLag(*x.matrix, probes.gaussian()).norm(), 2) > 0.85 * lagOfEach * wholeLag;
    if (!isOneLevel || std::abs(x.figures.trace - static_cast<double>(occupied)) > wholeLag / 2) {
        return std::nullopt;
    }
    const GapEdges spread{levels.energies(0), levels.energies(count - 1)};
    return Frontier{spread, levels.doubtOf(spread, unsettled) + spread.width() * std::sqrt(wholeLag / ownLag), true};
}

} // namespace spamm
