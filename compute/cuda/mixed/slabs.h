#pragma once

#include "compute/cuda/runtime/runtime.h"

namespace spamm::cuda::mixed {

/// The memory of a matrix's tiles. How much a result needs is only known once it is computed, so it fills one slab
/// after another. They are kept for the next result.
class Slabs {
public:
    struct Slab {
        std::byte* start = nullptr;
        Index planes = 0;
    };

    /// Forgets the tiles, which took so many planes.
    void restart(Index usedPlanes);

    /// One that is held, or else a new one for about so many planes, with which all take at most `mostBytes`. Throws
    /// MemoryError if there is no room for it.
    Slab next(Index likelyPlanes, Index mostBytes);

    Index bytes() const;

    /// Those that have tiles.
    std::span<const DeviceArray<std::byte>> taken() const { return std::span(m_slabs).first(m_taken); }

private:
    std::vector<DeviceArray<std::byte>> m_slabs;
    std::size_t m_taken = 0;
};

} // namespace spamm::cuda::mixed
