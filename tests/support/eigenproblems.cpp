#include "tests/support/eigenproblems.h"

#include <Eigen/Eigenvalues>

#include <random>

namespace spamm::test {
namespace {

using Dense = Eigen::MatrixXd;

Dense denseOf(const Matrix& symmetric)
{
    return Eigen::Map<const Dense>(symmetric.cells().data(), symmetric.rows(), symmetric.cols());
}

Matrix symmetricPartOf(const Dense& dense)
{
    Matrix matrix(dense.rows(), dense.cols());
    Eigen::Map<Dense>(matrix.cells().data(), dense.rows(), dense.cols()) = (dense + dense.transpose()) / 2;
    return matrix;
}

Dense powerOf(const Matrix& matrix, double exponent)
{
    const Eigen::SelfAdjointEigenSolver<Dense> solver(denseOf(matrix));
    const Dense scaled = solver.eigenvectors() * solver.eigenvalues().array().pow(exponent).matrix().asDiagonal();
    return scaled * solver.eigenvectors().transpose();
}

Dense between(const Dense& outer, const Dense& inner)
{
    const Dense half = inner * outer;
    return outer * half;
}

} // namespace

Matrix withEigenvalues(std::vector<double> eigenvalues, int sweeps, std::uint64_t seed)
{
    std::mt19937_64 random(seed);
    std::ranges::shuffle(eigenvalues, random);
    const Index n = std::ssize(eigenvalues);
    Dense dense = Eigen::Map<const Eigen::VectorXd>(eigenvalues.data(), n).asDiagonal();
    std::uniform_real_distribution<double> angles(-0.5, 0.5);
    for (int sweep = 0; sweep < sweeps; ++sweep) {
        for (Index row = 0; row + 1 < n; ++row) {
            const double angle = angles(random);
            const Eigen::JacobiRotation<double> rotation(std::cos(angle), std::sin(angle));
            dense.applyOnTheLeft(row, row + 1, rotation.transpose());
            dense.applyOnTheRight(row, row + 1, rotation);
        }
    }
    return symmetricPartOf(dense);
}

Matrix fockOf(const Matrix& hamiltonian, const Matrix& overlap)
{
    return symmetricPartOf(between(powerOf(overlap, 0.5), denseOf(hamiltonian)));
}

Matrix exactInverseRoot(const Matrix& overlap)
{
    return symmetricPartOf(powerOf(overlap, -0.5));
}

ExactOrbitals exactOrbitals(const Matrix& fock, const Matrix* overlap, Index occupied)
{
    const Dense root = overlap ? powerOf(*overlap, -0.5) : Dense(Dense::Identity(fock.rows(), fock.rows()));
    const Eigen::SelfAdjointEigenSolver<Dense> solver(between(root, denseOf(fock)));
    const Dense orbitals = root * Dense(solver.eigenvectors().leftCols(occupied));
    return {symmetricPartOf(orbitals * orbitals.transpose()),
            {solver.eigenvalues().begin(), solver.eigenvalues().end()}};
}

ExactFilling exactFilling(const Matrix& fock, const Matrix* overlap, const Filling& filling)
{
    const Dense root = overlap ? powerOf(*overlap, -0.5) : Dense(Dense::Identity(fock.rows(), fock.rows()));
    const Eigen::SelfAdjointEigenSolver<Dense> solver(between(root, denseOf(fock)));
    const Eigen::ArrayXd energies = solver.eigenvalues();
    const double kT = std::max(filling.temperature, 1e-12 * energies.abs().maxCoeff());
    const auto occupationsAt = [&](double potential) -> Eigen::ArrayXd {
        return (1.0 + ((energies - potential) / kT).min(700.0).exp()).inverse();
    };
    double low = energies.minCoeff() - 100 * kT;
    double high = energies.maxCoeff() + 100 * kT;
    for (int halving = 0; halving < 100; ++halving) {
        const double middle = (low + high) / 2;
        (occupationsAt(middle).sum() < filling.occupied ? low : high) = middle;
    }
    const Eigen::ArrayXd f = occupationsAt(low);
    const Dense orbitals = root * solver.eigenvectors();
    const auto sumWith = [&](const Eigen::ArrayXd& weights) {
        const Dense weighted = orbitals * weights.matrix().asDiagonal();
        return symmetricPartOf(weighted * orbitals.transpose());
    };
    const double entropy = -(f * f.max(1e-300).log() + (1.0 - f) * (1.0 - f).max(1e-300).log()).sum();
    return {sumWith(f), sumWith(f * energies), low, entropy};
}

double relativeDistance(const Matrix& approx, const Matrix& exact)
{
    return (denseOf(approx) - denseOf(exact)).norm() / denseOf(exact).norm();
}

NamedMatrix loaded(const Device& device, const Matrix& matrix, TileSize tile, Precision precision)
{
    const SourcePtr source = sparseSourceOf(matrix);
    return {"the matrix", device.load(*source, device.normMap(*source, tile, precision, {}), tile, precision, {})};
}

} // namespace spamm::test
