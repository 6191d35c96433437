#include "compute/cpu/host_matrix.h"

#include "compute/core/errors.h"
#include "compute/core/huge_pages.h"

#include <fmt/format.h>

namespace spamm::cpu {

MemoryTally& hostMemory()
{
    static MemoryTally tally;
    return tally;
}

HostBuffer::HostBuffer(Index bytes)
{
    if (bytes >= 2 * hugePageBytes) {
        const std::span<std::byte> pages = takeHugePages(bytes);
        m_memory = {pages.data(), Release{bytes, std::ssize(pages)}};
    } else {
        m_memory = {std::aligned_alloc(cacheLineBytes, roundUp(std::max<Index>(bytes, 1), cacheLineBytes)),
                    Release{bytes, 0}};
    }
    if (!m_memory) {
        throw MemoryError(fmt::format("the host refused {} of memory", bytesAsText(static_cast<double>(bytes))));
    }
    hostMemory().add(bytes);
}

void HostBuffer::Release::operator()(void* memory) const
{
    hostMemory().remove(bytes);
    if (bytesOfPages > 0) {
        returnHugePages({static_cast<std::byte*>(memory), static_cast<std::size_t>(bytesOfPages)});
    } else {
        std::free(memory);
    }
}

} // namespace spamm::cpu
