#pragma once

#include "compute/core/precision.h"

#include <cmath>
#include <limits>

namespace spamm {

/// The smallest norm product that is too large for this arithmetic in a mixed product. Its sums round several times,
/// and the margin keeps all that rounding well below what skipping costs.
inline double mixedLimitOf(Precision arithmetic, double threshold)
{
    // Only the factors are rounded to fp16. The sums are in fp32.
    const double margin = arithmetic == Precision::Fp16 ? 4.0 : 16.0;
    return std::nextafter(threshold / (margin * unitRoundoff(arithmetic)), std::numeric_limits<double>::infinity());
}

} // namespace spamm
