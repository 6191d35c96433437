#pragma once

#include "tests/support/matrices.h"

#include <cstdint>
#include <vector>

namespace spamm::test {

Matrix roundedMatrix(Matrix matrix, Precision precision);

/// The Frobenius norm of each tile, in full double precision.
Matrix frobeniusNorms(const Matrix& matrix, TileSize tile);

double frobeniusNorm(const Matrix& matrix);

Matrix denseProduct(const Matrix& a, const Matrix& b);

/// The definitions of SpAMM as the plainest loops, in double. Everything else is held against them.
class Reference {
public:
    explicit Reference(const Problem& problem);

    const Problem& problem() const { return m_problem; }
    const Matrix& normsA() const { return m_normsA; }
    const Matrix& normsB() const { return m_normsB; }

    /// Descending, with repeats.
    std::vector<double> positiveProducts() const;

    double thresholdFor(double targetRatio) const;

    Grid<std::int32_t> workload(double threshold) const;
    Matrix bounds(double threshold) const;
    double errorBound(double threshold) const;

    /// The sum of the valid products of the rounded inputs.
    Matrix product(double threshold) const;

    /// The same sum over the magnitudes of the entries, which limits what rounding can do to it.
    Matrix magnitudes(double threshold) const;

    double skippingError(double threshold) const;

private:
    bool isValid(Index i, Index l, Index j, double threshold) const;

    /// The sum of the tile products that are valid, or of those that are not.
    Matrix sumOfProducts(const Matrix& a, const Matrix& b, double threshold, bool valid) const;

    Problem m_problem;
    Matrix m_a;
    Matrix m_b;
    Matrix m_normsA;
    Matrix m_normsB;
};

} // namespace spamm::test
