#include "compute/core/large_vector.h"

#include <algorithm>
#include <cstddef>

namespace spamm {

void releasePages(void* start, std::size_t bytes)
{
    constexpr std::size_t page = std::size_t{64} << 10U; // A multiple of every common page size.
    constexpr std::size_t piece = std::size_t{32} << 20U;
    if (!std::align(page, page, start, bytes)) {
        return;
    }
    bytes -= bytes % page;
    for (std::size_t done = 0; done < bytes; done += piece) {
        madvise(static_cast<std::byte*>(start) + done, std::min(piece, bytes - done), MADV_DONTNEED);
    }
}

} // namespace spamm
