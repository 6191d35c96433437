#pragma once

#include "compute/core/index.h"

#include <cmath>
#include <limits>
#include <span>

namespace spamm {

/// Between these, neither a product of two norms nor the square of a sum of products overflows, and no product
/// underflows.
inline constexpr double smallestTileNorm = 1e-150;
inline constexpr double largestTileNorm = 1e60;

/// The entry of a norm map, from a tile's sum of squares. With 24 significant bits, the product of two is exact.
SPAMM_HOST_DEVICE inline double tileNormOf(double sumOfSquares)
{
    int exponent = 0;
    const double fraction = std::frexp(std::sqrt(sumOfSquares), &exponent);
    const double norm = std::ldexp(static_cast<double>(static_cast<float>(fraction)), exponent);
    return norm < smallestTileNorm ? 0.0 : norm;
}

/// A product is valid if it is at least τ and positive. Comparing it with this value tests both at once.
constexpr double positiveThreshold(double threshold)
{
    constexpr double belowEveryProduct = std::numeric_limits<double>::min();
    return threshold > belowEveryProduct ? threshold : belowEveryProduct;
}

/// The root of the sum of squares, scaled so that tiny and huge values survive the squaring.
double euclideanNorm(std::span<const double> values);

} // namespace spamm
