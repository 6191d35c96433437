#pragma once

#include "compute/core/index.h"

#include <cstdint>
#include <cstring>
#include <vector>

namespace spamm {

/// Sorts the entries of a matrix by magnitude, into eight bins for each power of two below its norm.
class MagnitudeBins {
public:
    static constexpr int count = 512;

    explicit MagnitudeBins(double norm) : m_first(rankOf(norm) - count + 1) {}

    /// The first also takes all that are smaller.
    SPAMM_HOST_DEVICE int binOf(double entry) const
    {
        const int bin = rankOf(entry) - m_first;
        if (bin < 0) {
            return 0;
        }
        return bin < count ? bin : count - 1;
    }

    /// All magnitudes in the bin are below this.
    double endOf(int bin) const
    {
        const auto bits = static_cast<std::uint64_t>(m_first + bin + 1) << lowBits;
        double end = 0.0;
        std::memcpy(&end, &bits, sizeof(end));
        return end;
    }

private:
    static constexpr unsigned lowBits = 49;

    SPAMM_HOST_DEVICE static int rankOf(double entry)
    {
        std::uint64_t bits = 0;
        std::memcpy(&bits, &entry, sizeof(bits));
        return static_cast<int>(bits << 1U >> (lowBits + 1));
    }

    int m_first;
};

} // namespace spamm
