#pragma once

#include "compute/core/norm.h"
#include "compute/core/precision.h"

// The lower end of the range of a precision. In fp64 that is the smallest norm of a tile, since one below it is zero.
namespace spamm {

/// The most that underflow can take from an entry.
constexpr double underflowLoss(Precision precision)
{
    switch (precision) {
    case Precision::Mixed:
    case Precision::Fp64: return smallestTileNorm;
    case Precision::Fp16: return 0x1p-25;
    case Precision::Bf16: return 0x1p-134;
    case Precision::Fp32:
    case Precision::Tf32: break;
    }
    return 0x1p-150;
}

/// A matrix whose largest entry is below this loses more by underflow than by rounding.
inline double smallestWholeEntry(Precision precision)
{
    return underflowLoss(precision) / unitRoundoff(precision == Precision::Tf32 ? Precision::Fp32 : precision);
}

/// The same for a product or a sum. In fp32, subnormal terms may be flushed.
inline double smallestWholeSum(Precision precision)
{
    return isWide(precision) ? smallestWholeEntry(precision)
                             : std::numeric_limits<float>::min() / unitRoundoff(Precision::Fp32);
}

/// Whether a product has nothing to be refused, warned of or scaled, given bounds on the entries of its factors and on
/// its sums, and the size of the terms that matter.
inline bool isFarFromRangeEnds(Precision precision, double largestEntry, double largestTerm, double largestSum)
{
    const bool fits = std::isfinite(roundedTo(precision, largestEntry)) && largestEntry * 128 < largestTileNorm &&
                      std::isfinite(roundedTo(ofSums(precision), 2 * largestSum));
    return fits &&
           largestTerm > std::max(largestEntry * smallestWholeEntry(precision), isWide(precision) ? 1e-90 : 1e-25);
}

} // namespace spamm
