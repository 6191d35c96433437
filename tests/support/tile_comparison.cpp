#include "tests/support/tile_comparison.h"

#include <algorithm>
#include <functional>

namespace spamm::test {
namespace {

/// What rounding may cost a tile: shares of its |A||B| and of its own norm, and what its type cannot hold at all.
struct Tolerance {
    double ofTerms = 0.0;
    double ofSum = 0.0;
    double floor = 1e-36;
};

Tolerance toleranceOf(Precision precision)
{
    switch (precision) {
    case Precision::Mixed:
    case Precision::Fp64: return {1e-15, 1e-14, 0.0};
    case Precision::Fp32: return {2e-7, 2e-6};
    case Precision::Tf32: return {1e-4, 1.2e-3};
    case Precision::Fp16:
    case Precision::Bf16: break;
    }
    // Tensor cores truncate as they add.
    return {1e-6, 2e-5};
}

} // namespace

Matrix resultOf(DeviceResult product)
{
    const MatrixLayout layout = product.matrix->layout();
    Matrix wide(layout.rows, layout.cols + 3, -1.0);
    product.matrix->read({0, 0, layout.rows, layout.cols}, wide.cells().data(), wide.cols());
    Matrix result(layout.rows, layout.cols);
    for (Index row = 0; row < layout.rows; ++row) {
        std::ranges::copy(wide.row(row).first(layout.cols), result.row(row).begin());
    }
    return result;
}

testing::AssertionResult isSumOfValidProducts(const Matrix& result, const Reference& reference, double threshold)
{
    const Matrix expected = reference.product(threshold);
    if (result.rows() != expected.rows() || result.cols() != expected.cols()) {
        return testing::AssertionFailure() << "the result is " << result.rows() << "×" << result.cols();
    }
    Matrix difference = result;
    std::ranges::transform(result.cells(), expected.cells(), difference.cells().begin(), std::minus());

    const TileSize tile = reference.problem().tile;
    const Tolerance tolerance = toleranceOf(reference.problem().precision);
    const Matrix errors = frobeniusNorms(difference, tile);
    const Matrix terms = frobeniusNorms(reference.magnitudes(threshold), tile);
    const Matrix sums = frobeniusNorms(expected, tile);
    testing::Message first;
    Index wrong = 0;
    for (Index i = 0; i < errors.rows(); ++i) {
        for (Index j = 0; j < errors.cols(); ++j) {
            const double allowed = tolerance.ofTerms * terms(i, j) + tolerance.ofSum * sums(i, j) + tolerance.floor;
            const bool right = errors(i, j) <= allowed;
            if (!right && wrong++ == 0) {
                first << "(" << i << ", " << j << "), of norm " << sums(i, j) << ", is off by " << errors(i, j)
                      << " where " << allowed << " is allowed";
            }
        }
    }
    if (wrong == 0) {
        return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << wrong << " of " << errors.cells().size() << " tiles are wrong; the first, "
                                       << first;
}

} // namespace spamm::test
