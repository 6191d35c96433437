#pragma once

#include <cstdint>

/// Marks the few functions that the CPU and the GPU must evaluate alike.
#ifdef __CUDACC__
#define SPAMM_HOST_DEVICE __host__ __device__
#else
#define SPAMM_HOST_DEVICE
#endif

namespace spamm {

using Index = std::int64_t;

/// A rectangle of a matrix, in elements.
struct Block {
    Index row = 0;
    Index col = 0;
    Index rows = 0;
    Index cols = 0;
};

/// Consecutive rows, columns or tiles.
struct Interval {
    Index first = 0;
    Index count = 0;

    SPAMM_HOST_DEVICE constexpr Index end() const { return first + count; }

    constexpr bool contains(Index index) const { return index >= first && index < end(); }

    bool operator==(const Interval&) const = default;
};

/// The sizes of a product: A is m×k and B is k×n.
struct Shape {
    Index m = 0;
    Index k = 0;
    Index n = 0;

    bool operator==(const Shape&) const = default;
};

SPAMM_HOST_DEVICE constexpr Index ceilDiv(Index value, Index divisor)
{
    return (value + divisor - 1) / divisor;
}

SPAMM_HOST_DEVICE constexpr Index roundUp(Index value, Index multiple)
{
    return ceilDiv(value, multiple) * multiple;
}

/// One of so many consecutive parts of the rows, which have nearly equal numbers of whole units.
constexpr Interval evenPart(Index rows, Index unit, Index part, Index parts)
{
    const auto startOf = [=](Index number) {
        const Index start = ceilDiv(ceilDiv(rows, unit) * number, parts) * unit;
        return start < rows ? start : rows;
    };
    return {startOf(part), startOf(part + 1) - startOf(part)};
}

} // namespace spamm
