#pragma once

#include <sys/mman.h>

#include <memory>
#include <vector>

namespace spamm {

/// Reserves, and asks for huge pages. With small ones, page faults take a fifth of the time of reading a large file.
template <typename T>
void reserveLarge(std::vector<T>& vector, std::size_t count)
{
    constexpr std::size_t hugePage = std::size_t{2} << 20U;
    vector.reserve(count);
    void* start = vector.data();
    std::size_t bytes = vector.capacity() * sizeof(T);
    if (std::align(hugePage, hugePage, start, bytes)) {
        madvise(start, bytes - bytes % hugePage, MADV_HUGEPAGE);
    }
}

/// So many zeros.
template <typename T>
std::vector<T> largeVector(std::size_t count)
{
    std::vector<T> vector;
    reserveLarge(vector, count);
    vector.resize(count);
    return vector;
}

} // namespace spamm
