#pragma once

#include "compute/core/index.h"

#include <cmath>
#include <cstdint>

namespace spamm {

/// The noise and the signs of a generator: a hash of seed, row and column, so any block can be made on its own.
class Scatter {
public:
    Scatter(double noise, bool randomSigns, std::uint64_t seed)
        : m_noise(std::floor(noise * 0x1p24) * 0x1p-24), m_signBit(randomSigns ? 1U : 0U), m_key(mix(seed + step))
    {
    }

    SPAMM_HOST_DEVICE bool changesEntries() const { return m_noise != 0.0 || m_signBit != 0U; }

    SPAMM_HOST_DEVICE std::uint64_t rowKey(Index row) const
    {
        return mix(m_key + step * static_cast<std::uint64_t>(row));
    }

    /// The noise has 24 bits and the random number 29, so their product is exact, and a compiler that fuses it with
    /// the subtraction changes nothing.
    SPAMM_HOST_DEVICE double apply(double value, std::uint64_t keyOfRow, Index col) const
    {
        const std::uint64_t bits = mix(keyOfRow + step * static_cast<std::uint64_t>(col));
        const double uniform = static_cast<double>(static_cast<std::int32_t>(bits >> 35U)) * 0x1p-29;
        const auto sign = static_cast<double>(1 - 2 * static_cast<int>(bits & m_signBit));
        return sign * value * (1.0 - m_noise * uniform);
    }

private:
    // The increment and the output function of SplitMix64.
    static constexpr std::uint64_t step = 0x9e3779b97f4a7c15;

    SPAMM_HOST_DEVICE static constexpr std::uint64_t mix(std::uint64_t x)
    {
        x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9;
        x = (x ^ (x >> 27U)) * 0x94d049bb133111eb;
        return x ^ (x >> 31U);
    }

    double m_noise;
    std::uint64_t m_signBit;
    std::uint64_t m_key;
};

} // namespace spamm
