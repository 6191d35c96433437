#include "tests/support/matrices.h"

#include "compute/sources/dense_source.h"
#include "compute/sources/generators/generated_source.h"
#include "compute/sources/sparse_source.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace spamm::test {

Matrix decaying(Index rows, Index cols, double rate, std::uint64_t seed)
{
    std::mt19937_64 random(seed);
    std::uniform_real_distribution<double> entry(-1.0, 1.0);
    Matrix matrix(rows, cols);
    for (Index row = 0; row < rows; ++row) {
        for (Index col = 0; col < cols; ++col) {
            const double distance = static_cast<double>(row) / static_cast<double>(rows) -
                                    static_cast<double>(col) / static_cast<double>(cols);
            matrix(row, col) = entry(random) * std::exp(-rate * std::abs(distance));
        }
    }
    return matrix;
}

Matrix scaled(Matrix matrix, double factor)
{
    for (double& entry : matrix.cells()) {
        entry *= factor;
    }
    return matrix;
}

Matrix withHoles(Matrix matrix, Index edge, double share, std::uint64_t seed)
{
    std::mt19937_64 random(seed);
    Grid<double> draws(ceilDiv(matrix.rows(), edge), ceilDiv(matrix.cols(), edge));
    std::ranges::generate(draws.cells(), [&] { return std::uniform_real_distribution(0.0, 1.0)(random); });
    for (Index row = 0; row < matrix.rows(); ++row) {
        for (Index col = 0; col < matrix.cols(); ++col) {
            if (row / edge == 1 || col / edge == 1 || draws(row / edge, col / edge) < share) {
                matrix(row, col) = 0.0;
            }
        }
    }
    return matrix;
}

Matrix onlyWithin(const Matrix& matrix, const Block& block)
{
    Matrix part(matrix.rows(), matrix.cols());
    for (Index row = block.row; row < block.row + block.rows; ++row) {
        std::ranges::copy(matrix.row(row).subspan(block.col, block.cols), part.row(row).begin() + block.col);
    }
    return part;
}

SourcePtr sparseSourceOf(const Matrix& matrix)
{
    return std::make_shared<const SparseSource>("test matrix", sparseOf(matrix));
}

SourcePtr sourceOf(Matrix matrix)
{
    return std::make_shared<const DenseSource>("test matrix", std::move(matrix));
}

SourcePtr generated(std::string_view spec)
{
    return std::make_shared<const GeneratedSource>(parseGeneratorSpec(spec));
}

Problem problemOf(Matrix a, Matrix b, TileSize tile, Precision precision)
{
    return {sourceOf(std::move(a)), sourceOf(std::move(b)), tile, precision};
}

} // namespace spamm::test
