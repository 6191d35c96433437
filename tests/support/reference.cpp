#include "tests/support/reference.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace spamm::test {
namespace {

Matrix mapped(Matrix matrix, const std::function<double(double)>& function)
{
    std::ranges::transform(matrix.cells(), matrix.cells().begin(), function);
    return matrix;
}

Matrix normMapOf(const Matrix& matrix, TileSize tile)
{
    return mapped(frobeniusNorms(matrix, tile), [](double norm) {
        if (norm < 1e-150) {
            return 0.0;
        }
        const double lastBit = std::ldexp(1.0, std::ilogb(norm) - 23);
        return std::rint(norm / lastBit) * lastBit;
    });
}

/// Adds A[rows, inner]·B[inner, cols] to C, for the ranges of `edge` entries that start at row, k and col.
void addProduct(const Matrix& a, const Matrix& b, Index row, Index k, Index col, Index edge, Matrix& c)
{
    const Index colEnd = std::min(col + edge, b.cols());
    for (Index r = row; r < std::min(row + edge, a.rows()); ++r) {
        for (Index x = k; x < std::min(k + edge, a.cols()); ++x) {
            const double factor = a(r, x);
            for (Index s = col; s < colEnd; ++s) {
                c(r, s) += factor * b(x, s);
            }
        }
    }
}

} // namespace

Matrix roundedMatrix(Matrix matrix, Precision precision)
{
    roundTo(precision, matrix.cells());
    return matrix;
}

Matrix frobeniusNorms(const Matrix& matrix, TileSize tile)
{
    Matrix squares(tilesAlong(matrix.rows(), tile), tilesAlong(matrix.cols(), tile));
    for (Index row = 0; row < matrix.rows(); ++row) {
        for (Index col = 0; col < matrix.cols(); ++col) {
            squares(row / edgeOf(tile), col / edgeOf(tile)) += matrix(row, col) * matrix(row, col);
        }
    }
    return mapped(squares, [](double square) { return std::sqrt(square); });
}

double frobeniusNorm(const Matrix& matrix)
{
    long double squares = 0.0;
    for (const long double entry : matrix.cells()) {
        squares += entry * entry;
    }
    return static_cast<double>(std::sqrt(squares));
}

Matrix denseProduct(const Matrix& a, const Matrix& b)
{
    Matrix c(a.rows(), b.cols());
    addProduct(a, b, 0, 0, 0, std::max({a.rows(), a.cols(), b.cols()}), c);
    return c;
}

Reference::Reference(const Problem& problem)
    : m_problem(problem),
      m_a(roundedMatrix(readAll(*problem.a), problem.precision)),
      m_b(roundedMatrix(readAll(*problem.b), problem.precision)),
      m_normsA(normMapOf(m_a, problem.tile)),
      m_normsB(normMapOf(m_b, problem.tile))
{
}

std::vector<double> Reference::positiveProducts() const
{
    std::vector<double> products;
    for (Index i = 0; i < m_normsA.rows(); ++i) {
        for (Index l = 0; l < m_normsA.cols(); ++l) {
            for (const double norm : m_normsB.row(l)) {
                products.push_back(m_normsA(i, l) * norm);
            }
        }
    }
    std::erase(products, 0.0);
    std::ranges::sort(products, std::greater());
    return products;
}

double Reference::thresholdFor(double targetRatio) const
{
    const std::vector<double> products = positiveProducts();
    const auto total = static_cast<double>(m_normsA.rows() * m_normsA.cols() * m_normsB.cols());
    const Index rank = std::max<Index>(1, std::llround(targetRatio * total));
    return products.empty() ? 0.0 : products[std::min(rank, std::ssize(products)) - 1];
}

Grid<std::int32_t> Reference::workload(double threshold) const
{
    Grid<std::int32_t> counts(m_normsA.rows(), m_normsB.cols());
    for (Index i = 0; i < counts.rows(); ++i) {
        for (Index j = 0; j < counts.cols(); ++j) {
            for (Index l = 0; l < m_normsA.cols(); ++l) {
                counts(i, j) += isValid(i, l, j, threshold) ? 1 : 0;
            }
        }
    }
    return counts;
}

Matrix Reference::bounds(double threshold) const
{
    Matrix sums(m_normsA.rows(), m_normsB.cols());
    for (Index i = 0; i < sums.rows(); ++i) {
        for (Index j = 0; j < sums.cols(); ++j) {
            for (Index l = 0; l < m_normsA.cols(); ++l) {
                sums(i, j) += isValid(i, l, j, threshold) ? 0.0 : m_normsA(i, l) * m_normsB(l, j);
            }
        }
    }
    return sums;
}

double Reference::errorBound(double threshold) const
{
    return frobeniusNorm(bounds(threshold));
}

Matrix Reference::product(double threshold) const
{
    return sumOfProducts(m_a, m_b, threshold, true);
}

Matrix Reference::magnitudes(double threshold) const
{
    const auto magnitude = [](double entry) { return std::abs(entry); };
    return sumOfProducts(mapped(m_a, magnitude), mapped(m_b, magnitude), threshold, true);
}

double Reference::skippingError(double threshold) const
{
    return frobeniusNorm(sumOfProducts(m_a, m_b, threshold, false));
}

bool Reference::isValid(Index i, Index l, Index j, double threshold) const
{
    const double product = m_normsA(i, l) * m_normsB(l, j);
    return product >= threshold && product > 0.0;
}

Matrix Reference::sumOfProducts(const Matrix& a, const Matrix& b, double threshold, bool valid) const
{
    const Index edge = edgeOf(m_problem.tile);
    Matrix c(a.rows(), b.cols());
    for (Index i = 0; i < m_normsA.rows(); ++i) {
        for (Index j = 0; j < m_normsB.cols(); ++j) {
            for (Index l = 0; l < m_normsA.cols(); ++l) {
                if (isValid(i, l, j, threshold) == valid) {
                    addProduct(a, b, i * edge, l * edge, j * edge, edge, c);
                }
            }
        }
    }
    return c;
}

} // namespace spamm::test
