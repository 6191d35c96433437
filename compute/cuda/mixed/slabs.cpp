#include "compute/cuda/mixed/slabs.h"

#include "compute/cuda/kernels/mixed/views.h"

#include <utility>

namespace spamm::cuda::mixed {

void Slabs::restart(Index usedPlanes)
{
    // The next result is likely to need as much. Each slab costs it a launch, but joining large ones costs more: an
    // allocation that follows a large free can take tens of milliseconds.
    constexpr Index largeBytes = Index{1} << 30;
    constexpr std::size_t mostSlabs = 8;
    const Index ample = usedPlanes > 0 ? usedPlanes * planeBytes / 16 * 17 : bytes();
    while (m_slabs.size() > 1 && bytes() > ample + largeBytes) {
        m_slabs.pop_back();
    }
    const Index total = bytes() > ample + largeBytes ? ample : bytes();
    const std::size_t taken = std::min(std::exchange(m_taken, 0), m_slabs.size());
    if (taken > (total <= largeBytes ? 1 : mostSlabs) || total < bytes()) {
        m_slabs.clear();
        m_slabs.emplace_back(total);
    }
}

Slabs::Slab Slabs::next(Index likelyPlanes, Index mostBytes)
{
    if (m_taken == m_slabs.size()) {
        // Each slab costs a launch, and the tiles of the jobs that it cuts short.
        const Index least = std::max(Index{1} << 20, bytes() / 16);
        const Index room = std::min(deviceRoomFor(std::max(least, likelyPlanes * planeBytes)), mostBytes - bytes());
        requireRoom("the result", bytes() + least, bytes() + room, "GPU");
        m_slabs.emplace_back(std::clamp(likelyPlanes * planeBytes, least, room));
    }
    const DeviceArray<std::byte>& slab = m_slabs[m_taken++];
    return {slab.data(), slab.bytes() / planeBytes};
}

Index Slabs::bytes() const
{
    Index sum = 0;
    for (const DeviceArray<std::byte>& slab : m_slabs) {
        sum += slab.bytes();
    }
    return sum;
}

} // namespace spamm::cuda::mixed
