#include "compute/cpu/host_matrix.h"

#include "compute/core/errors.h"

#include <fmt/core.h>
#include <sys/mman.h>

namespace spamm::cpu {

void* allocateAligned(Index bytes)
{
    constexpr Index hugePageBytes = Index{2} << 20;
    const bool large = bytes >= 2 * hugePageBytes;
    const Index alignment = large ? hugePageBytes : cacheLineBytes;
    void* memory = std::aligned_alloc(alignment, roundUp(bytes, alignment));
    if (!memory) {
        throw MemoryError(fmt::format("the host refused {} MiB of memory", bytes >> 20));
    }
    if (large) {
        // The rows of a tile lie a page or more apart. This is advice, so a refusal changes only the speed.
        madvise(memory, bytes, MADV_HUGEPAGE);
    }
    return memory;
}

} // namespace spamm::cpu
