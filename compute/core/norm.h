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
    const double root = std::sqrt(sumOfSquares);
    if (root > 0x1p-126 && root < 0x1p127) {
        return static_cast<float>(root);
    }
    int exponent = 0;
    const double fraction = std::frexp(root, &exponent);
    const double norm = std::ldexp(static_cast<double>(static_cast<float>(fraction)), exponent);
    return norm < smallestTileNorm ? 0.0 : norm;
}

/// A product is valid if it is at least τ and positive. Comparing it with this value tests both at once.
constexpr double positiveThreshold(double threshold)
{
    constexpr double belowEveryProduct = std::numeric_limits<double>::min();
    return threshold > belowEveryProduct ? threshold : belowEveryProduct;
}

/// A running sum of squares for values from 1e-300 to 1e140, the range of the error bounds. Tiny values, whose squares
/// would underflow, are summed apart at a fixed scale.
struct SquareSum {
    static constexpr double tinyBelow = 0x1p-450;
    static constexpr double tinyScale = 0x1p560;

    double ordinary = 0.0;
    double tiny = 0.0; ///< Times the square of the scale.

    SPAMM_HOST_DEVICE void add(double magnitude)
    {
        if (magnitude < tinyBelow) {
            tiny += magnitude * tinyScale * (magnitude * tinyScale);
        } else {
            ordinary += magnitude * magnitude;
        }
    }

    SPAMM_HOST_DEVICE void add(const SquareSum& other)
    {
        ordinary += other.ordinary;
        tiny += other.tiny;
    }

    double root() const
    {
        return ordinary == 0.0 ? std::sqrt(tiny) / tinyScale : std::sqrt(ordinary + tiny / tinyScale / tinyScale);
    }
};

/// The root of the sum of squares, scaled so that tiny and huge values survive the squaring.
double euclideanNorm(std::span<const double> values);

} // namespace spamm
