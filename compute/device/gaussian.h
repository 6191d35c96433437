#pragma once

#include "compute/core/index.h"

#include <cmath>
#include <cstdint>
#include <numbers>

namespace spamm {

/// Writes two standard normal numbers that follow from their index alone, so that any thread of any device can make
/// them: SplitMix64's hash, and the transform of Box and Muller.
SPAMM_HOST_DEVICE inline void gaussianPair(Index index, double* pair)
{
    auto bits = static_cast<std::uint64_t>(index + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27U) * 0x94d049bb133111ebU;
    bits ^= bits >> 31U;
    const double radius = std::sqrt(-2.0 * std::log((static_cast<double>(bits >> 32U) + 0.5) * 0x1p-32));
    const double angle = static_cast<double>(bits & 0xffffffffU) * (0x1p-31 * std::numbers::pi);
    pair[0] = radius * std::cos(angle);
    pair[1] = radius * std::sin(angle);
}

} // namespace spamm
