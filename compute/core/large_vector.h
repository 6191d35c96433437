#pragma once

#include <sys/mman.h>

#include <memory>
#include <span>
#include <vector>

namespace spamm {

/// Reserves, and asks for huge pages. With small ones, page faults take a fifth of the time of reading a large file.
template <typename T, typename Allocator>
void reserveLarge(std::vector<T, Allocator>& vector, std::size_t count)
{
    constexpr std::size_t hugePage = std::size_t{2} << 20U;
    vector.reserve(count);
    void* start = vector.data();
    std::size_t bytes = vector.capacity() * sizeof(T);
    if (std::align(hugePage, hugePage, start, bytes)) {
#ifdef MADV_HUGEPAGE
        madvise(start, bytes - bytes % hugePage, MADV_HUGEPAGE);
#endif
    }
}

/// Gives back the whole pages among these bytes, which then read as zero. It takes a few at a time, since no other
/// thread can allocate meanwhile, and gigabytes at once would stall a window.
void releasePages(void* start, std::size_t bytes);

/// For a block that is about to be freed. A small one is left as it is, since malloc may use it again.
template <typename T>
void releaseIfLarge(std::span<T> block)
{
    if (constexpr std::size_t large = std::size_t{64} << 20U; block.size_bytes() >= large) {
        releasePages(block.data(), block.size_bytes());
    }
}

template <typename T>
struct UnfillingAllocator : std::allocator<T> {
    template <typename U>
    void construct(U* /*place*/)
    {
    }

    void deallocate(T* start, std::size_t count)
    {
        releaseIfLarge(std::span(start, count));
        std::allocator<T>::deallocate(start, count);
    }
};

/// New elements have no value yet, so their pages are first touched by the threads that fill them.
template <typename T>
using UnfilledVector = std::vector<T, UnfillingAllocator<T>>;

template <typename T>
UnfilledVector<T> unfilledVector(std::size_t count)
{
    UnfilledVector<T> vector;
    reserveLarge(vector, count);
    vector.resize(count);
    return vector;
}

} // namespace spamm
