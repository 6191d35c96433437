#include "compute/core/huge_pages.h"

#include "compute/core/large_vector.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <memory>
#include <mutex>
#include <sys/mman.h>
#include <utility>

namespace spamm {
namespace {

using Pages = std::span<std::byte>;

struct Shelf {
    std::mutex mutex;
    std::array<Pages, 16> blocks{};
    int keepers = 0;
    std::atomic<Index> bytes = 0;

    Pages take(Pages& block)
    {
        bytes -= std::ssize(block);
        return std::exchange(block, {});
    }

    void release(Index wanted)
    {
        for (Pages& block : blocks) {
            if (const Index cut = std::min(wanted, std::ssize(block)); cut > 0) {
                releasePages(block.last(cut).data(), cut);
                munmap(block.last(cut).data(), cut);
                block = block.first(block.size() - cut);
                bytes -= cut;
                wanted -= cut;
            }
        }
    }
};

constinit Shelf shelf;

Pages freshPages(Index bytes)
{
    auto room = static_cast<std::size_t>(bytes + hugePageBytes);
    void* const mapped = mmap(nullptr, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) {
        return {};
    }
    void* start = mapped;
    std::align(hugePageBytes, bytes, start, room);
    const Pages pages(static_cast<std::byte*>(start), bytes);
    munmap(mapped, pages.data() - static_cast<std::byte*>(mapped));
    munmap(pages.data() + bytes, room - bytes);
    // This is advice, so a refusal changes only the speed.
    madvise(start, bytes, MADV_HUGEPAGE);
    return pages;
}

} // namespace

std::span<std::byte> takeHugePages(Index bytes)
{
    bytes = roundUp(bytes, hugePageBytes);
    const std::scoped_lock lock(shelf.mutex);
    const auto misfitOf = [=](Pages block) {
        return std::abs(std::log(static_cast<double>(block.size()) / static_cast<double>(bytes)));
    };
    Pages& nearest = *std::ranges::min_element(shelf.blocks, {}, misfitOf);
    if (std::ssize(nearest) >= bytes) {
        const Pages block = shelf.take(nearest);
        // What is cut off serves another.
        const bool isCut = std::ssize(block) > bytes + bytes / 4;
        nearest = isCut ? block.subspan(bytes) : Pages();
        shelf.bytes += std::ssize(nearest);
        return isCut ? block.first(bytes) : block;
    }
    const Pages old = shelf.take(nearest);
    shelf.release(bytes - std::ssize(old));
    const Pages pages = freshPages(bytes);
    if (!old.empty() && (pages.empty() || mremap(old.data(), old.size(), bytes, MREMAP_MAYMOVE | MREMAP_FIXED,
                                                 pages.data()) == MAP_FAILED)) {
        munmap(old.data(), old.size());
        munmap(pages.data(), pages.size());
        return freshPages(bytes);
    }
    return pages;
}

void returnHugePages(std::span<std::byte> pages) noexcept
{
    const std::scoped_lock lock(shelf.mutex);
    Pages& smallest = *std::ranges::min_element(shelf.blocks, {}, &Pages::size);
    if (shelf.keepers > 0 && smallest.size() < pages.size()) {
        shelf.bytes += std::ssize(pages) - std::ssize(smallest);
        std::swap(smallest, pages);
    }
    if (!pages.empty()) {
        releasePages(pages.data(), pages.size());
        munmap(pages.data(), pages.size());
    }
}

PagesKept::PagesKept()
{
    const std::scoped_lock lock(shelf.mutex);
    ++shelf.keepers;
}

PagesKept::~PagesKept()
{
    const std::scoped_lock lock(shelf.mutex);
    if (--shelf.keepers == 0) {
        shelf.release(shelf.bytes);
    }
}

Index PagesKept::bytes()
{
    return shelf.bytes;
}

} // namespace spamm
