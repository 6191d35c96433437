#include "compute/cuda/runtime/pool.h"

#include "compute/core/huge_pages.h"
#include "compute/core/parallel.h"
#include "compute/cuda/runtime/runtime.h"

#include <algorithm>
#include <list>
#include <map>
#include <mutex>
#include <sys/mman.h>
#include <utility>

namespace spamm::cuda {
namespace {

struct Kept {
    std::unique_ptr<Spare> spare;
    Index bytes = 0;
};

struct Shelf {
    std::list<Kept> kept; ///< The newest first.
    Index bytes = 0;
    Index mostBytes = 0;
};

struct Shelves {
    std::mutex mutex;
    std::map<int, Shelf> ofGpus;
};

Shelves& shelves()
{
    // Never destroyed, since CUDA may have shut down by then.
    static auto& all = *new Shelves;
    return all;
}

void countInUse(Index bytes)
{
    bytes > 0 ? deviceMemory().add(bytes) : deviceMemory().remove(-bytes);
    bytesTakenByThisThread() += bytes;
}

/// With no lock held, since a result gives its blocks back to the pool.
void destroy(std::list<Kept> evicted)
{
    const CurrentGpuKept kept;
    for (auto& [spare, bytes] : evicted) {
        cudaSetDevice(spare->ownGpu());
        if (spare->isAlive()) {
            deviceMemory().addUnnoticed(bytes);
            bytesTakenByThisThread() += bytes;
            spare.reset();
        } else {
            std::ignore = spare.release(); // Its addresses may be the caller's by now.
        }
    }
    cudaGetLastError();
}

std::list<Kept> shelve(Kept newest)
{
    // Beyond so many, searching would take longer than allocating.
    constexpr std::size_t mostSpares = 512;
    const std::scoped_lock lock(shelves().mutex);
    Shelf& shelf = shelves().ofGpus[newest.spare->ownGpu()];
    if (std::size_t free = 0, total = 0; shelf.mostBytes == 0 && cudaMemGetInfo(&free, &total) == cudaSuccess) {
        shelf.mostBytes = static_cast<Index>(total / 16);
    }
    std::list<Kept> evicted;
    if (newest.bytes > shelf.mostBytes) {
        evicted.push_back(std::move(newest));
        return evicted;
    }
    shelf.bytes += newest.bytes;
    shelf.kept.push_front(std::move(newest));
    for (auto end = shelf.kept.end(); shelf.bytes > shelf.mostBytes || shelf.kept.size() > mostSpares;) {
        if (const auto oldest = std::prev(end); oldest->bytes > 0 || shelf.kept.size() > mostSpares) {
            shelf.bytes -= oldest->bytes;
            evicted.splice(evicted.end(), shelf.kept, oldest);
        } else {
            end = oldest;
        }
    }
    return evicted;
}

void returnUnpinned(std::span<std::byte> pages)
{
    madvise(pages.data(), pages.size(), MADV_DOFORK);
    returnHugePages(pages);
}

/// While CUDA pins memory, no other thread of the process can allocate any, so the window stalls. Pages that are in use
/// are pinned several times as fast as fresh ones. Empty where CUDA's own allocation serves better.
std::span<std::byte> pinnedPages(Index bytes)
{
    if (bytes < 2 * hugePageBytes || deviceAttribute(cudaDevAttrCanUseHostPointerForRegisteredMem, currentGpu()) == 0) {
        return {};
    }
    const std::span<std::byte> pages = takeHugePages(bytes);
    parallelFor(std::ssize(pages) / hugePageBytes, [=](Index page) {
        std::ranges::fill(pages.subspan(page * hugePageBytes, hugePageBytes), std::byte{});
    });
    // After a fork, a write would otherwise move this process to copies that the GPU does not see.
    madvise(pages.data(), pages.size(), MADV_DONTFORK);
    if (cudaHostRegister(pages.data(), pages.size(), cudaHostRegisterPortable | cudaHostRegisterMapped) !=
        cudaSuccess) {
        cudaGetLastError();
        returnUnpinned(pages);
        return {};
    }
    return pages;
}

} // namespace

MemoryTally& deviceMemory()
{
    static MemoryTally tally;
    return tally;
}

Index& bytesTakenByThisThread()
{
    thread_local Index bytes = 0;
    return bytes;
}

void keepSpare(std::unique_ptr<Spare> spare)
{
    const CurrentGpuKept kept;
    cudaSetDevice(spare->ownGpu());
    const Index bytes = spare->bytes();
    countInUse(-bytes);
    destroy(shelve({std::move(spare), bytes}));
}

std::unique_ptr<Spare> takeSpare(const std::type_info& type, const std::function<bool(const Spare&)>& fits)
{
    const std::scoped_lock lock(shelves().mutex);
    Shelf& shelf = shelves().ofGpus[currentGpu()];
    const auto found = std::ranges::find_if(shelf.kept, [&](const Kept& each) {
        const Spare& spare = *each.spare;
        return typeid(spare) == type && fits(spare) && spare.isAlive();
    });
    if (found == shelf.kept.end()) {
        return nullptr;
    }
    Kept taken = std::move(*found);
    shelf.kept.erase(found);
    shelf.bytes -= taken.bytes;
    countInUse(taken.bytes);
    return std::move(taken.spare);
}

Index spareBytes()
{
    const std::scoped_lock lock(shelves().mutex);
    return shelves().ofGpus[currentGpu()].bytes;
}

bool freeSpares()
{
    // The first round takes the results apart, and the second frees their blocks.
    bool hadMemory = false;
    for (int round = 0; round < 2; ++round) {
        std::list<Kept> all;
        std::unique_lock lock(shelves().mutex);
        for (auto& [gpu, shelf] : shelves().ofGpus) {
            hadMemory = std::exchange(shelf.bytes, 0) > 0 || hadMemory;
            all.splice(all.end(), shelf.kept);
        }
        lock.unlock();
        if (!all.empty()) {
            destroy(std::move(all));
        }
    }
    return hadMemory;
}

MemoryBlock::Held MemoryBlock::of(Index size, Place place)
{
    constexpr Index page = 4096;
    auto block = takeSpare<MemoryBlock>([=](const MemoryBlock& spare) {
        return spare.m_place == place && spare.m_size >= size && spare.m_size <= size + size / 8 + page;
    });
    // Other processes on the GPU cannot claim our spares, so those never take more than is left free.
    if (!block && place == Place::Gpu && size + spareBytes() > deviceRoom() - spareBytes()) {
        freeSpares();
    }
    return Held((block ? std::move(block) : std::make_unique<MemoryBlock>(roundUp(size, page), place)).release());
}

void MemoryBlock::Retire::operator()(MemoryBlock* block) const
{
    const CurrentGpuKept kept;
    cudaSetDevice(block->ownGpu());
    cudaDeviceSynchronize();
    keepSpare(std::unique_ptr<Spare>(block));
}

MemoryBlock::MemoryBlock(Index size, Place place) : m_size(size), m_place(place)
{
    if (place == Place::Gpu) {
        check(cudaMalloc(&m_data, size));
    } else if (m_pages = pinnedPages(size); !m_pages.empty()) {
        m_data = m_pages.data();
    } else {
        check(cudaHostAlloc(&m_data, size, cudaHostAllocPortable | cudaHostAllocMapped));
    }
    countInUse(bytes());
}

MemoryBlock::~MemoryBlock()
{
    if (m_pages.empty()) {
        (m_place == Place::Gpu ? cudaFree : cudaFreeHost)(m_data);
    } else {
        cudaHostUnregister(m_data);
        returnUnpinned(m_pages);
    }
    countInUse(-bytes());
}

} // namespace spamm::cuda
