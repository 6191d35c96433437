#include "compute/core/norm.h"

#include <algorithm>

namespace spamm {

double euclideanNorm(std::span<const double> values)
{
    double largest = 0.0;
#pragma omp simd reduction(max : largest)
    for (std::size_t index = 0; index < values.size(); ++index) { // NOLINT(modernize-loop-convert): for OpenMP
        largest = std::max(largest, std::abs(values[index]));
    }
    if (largest == 0.0 || std::isinf(largest)) {
        return largest;
    }
    // A power of two scales without rounding, so raising any one value never lowers the norm.
    const double scale = std::ldexp(1.0, -std::max(std::ilogb(largest), -1000));
    double sum = 0.0;
#pragma omp simd reduction(+ : sum)
    for (std::size_t index = 0; index < values.size(); ++index) { // NOLINT(modernize-loop-convert): for OpenMP
        const double scaled = values[index] * scale;
        sum += scaled * scaled;
    }
    return std::sqrt(sum) / scale;
}

} // namespace spamm
