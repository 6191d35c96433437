#pragma once

#include "compute/solvers/iteration.h"
#include "tests/support/matrices.h"

// Symmetric problems, and their answers from a dense eigensolver.
namespace spamm::test {

/// These eigenvalues, in a random order, mixed by sweeps of rotations between neighbours. So it decays.
Matrix withEigenvalues(std::vector<double> eigenvalues, int sweeps, std::uint64_t seed);

/// The F for which F·c = ε·S·c has the eigenvalues of H.
Matrix fockOf(const Matrix& hamiltonian, const Matrix& overlap);

Matrix exactInverseRoot(const Matrix& overlap);

struct ExactOrbitals {
    Matrix density;
    std::vector<double> energies; ///< Ascending.
};

ExactOrbitals exactOrbitals(const Matrix& fock, const Matrix* overlap, Index occupied);

struct ExactFilling {
    Matrix density;
    Matrix energyDensity;
    double potential = 0.0;
    double entropy = 0.0;
};

ExactFilling exactFilling(const Matrix& fock, const Matrix* overlap, const Filling& filling);

double relativeDistance(const Matrix& approx, const Matrix& exact);

NamedMatrix loaded(const Device& device, const Matrix& matrix, TileSize tile = TileSize::T32,
                   Precision precision = Precision::Fp64);

} // namespace spamm::test
