#pragma once

#include "compute/core/index.h"

#include <array>
#include <span>
#include <string_view>

namespace spamm {

enum class Precision {
    Fp32,
    Fp64,
    Fp16,
    Bf16,
    Tf32,
    Mixed, ///< The entries, norms and valid products of fp64, with the small products in a coarser arithmetic.
};

/// Those that entries are rounded to.
inline constexpr std::array entryPrecisions{Precision::Fp32, Precision::Fp64, Precision::Fp16, Precision::Bf16,
                                            Precision::Tf32};

constexpr Precision ofEntries(Precision precision)
{
    return precision == Precision::Mixed ? Precision::Fp64 : precision;
}

/// Whether entries and sums are in fp64.
constexpr bool isWide(Precision precision)
{
    return ofEntries(precision) == Precision::Fp64;
}

constexpr Precision ofSums(Precision precision)
{
    return isWide(precision) ? Precision::Fp64 : Precision::Fp32;
}

std::string_view nameOf(Precision precision);

/// Throws InputError, listing the names, for any other text.
Precision parsePrecision(std::string_view name);

/// Bytes of one entry of A or B, and of C.
Index inputBytes(Precision precision);
Index resultBytes(Precision precision);

/// The largest relative error of rounding an entry as it enters the product.
double unitRoundoff(Precision precision);

/// Rounds to the nearest input value of the precision, ties to even; what overflows becomes infinite.
/// tf32 inputs are fp32 values: they are narrowed only inside the product.
double roundedTo(Precision precision, double value);
void roundTo(Precision precision, std::span<double> values);

/// The smallest magnitude that does not round to zero.
double smallestSurvivor(Precision precision);

/// Throws InputError, naming the precisions that fit, if an entry of this magnitude overflows.
void requireFits(Precision precision, double magnitude, std::string_view matrixName);

} // namespace spamm
