#include "compute/cpu/host_matrix.h"

#include "compute/core/errors.h"

#include <fmt/format.h>
#include <sys/mman.h>

namespace spamm::cpu {

MemoryTally& hostMemory()
{
    static MemoryTally tally;
    return tally;
}

HostBuffer::HostBuffer(Index bytes)
{
    constexpr Index hugePageBytes = Index{2} << 20;
    const bool large = bytes >= 2 * hugePageBytes;
    const Index alignment = large ? hugePageBytes : cacheLineBytes;
    m_memory = {std::aligned_alloc(alignment, roundUp(std::max<Index>(bytes, 1), alignment)), Release{bytes}};
    if (!m_memory) {
        throw MemoryError(fmt::format("the host refused {} of memory", bytesAsText(static_cast<double>(bytes))));
    }
    hostMemory().add(bytes);
    if (large) {
        // Spares most page faults. This is advice, so a refusal changes only the speed.
#ifdef MADV_HUGEPAGE
        madvise(m_memory.get(), bytes, MADV_HUGEPAGE);
#endif
    }
}

void HostBuffer::Release::operator()(void* memory) const
{
    hostMemory().remove(bytes);
    std::free(memory);
}

} // namespace spamm::cpu
