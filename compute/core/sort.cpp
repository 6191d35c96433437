#include "compute/core/sort.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <functional>

namespace spamm {
namespace {

/// Highway asks the operating system for a seed in every call, which takes as long as sorting this many keys.
constexpr std::size_t fewestForVectors = 48;

template <typename Order, typename Key, typename Compare>
void sortAs(std::span<Key> keys, Compare compare)
{
    if (keys.size() < fewestForVectors) {
        std::ranges::sort(keys, compare);
    } else {
        thread_local const hwy::Sorter sort;
        sort(keys.data(), keys.size(), Order());
    }
}

} // namespace

void sortAscending(std::span<std::uint64_t> keys)
{
    sortAs<hwy::SortAscending>(keys, std::less());
}

void sortDescending(std::span<double> values)
{
    sortAs<hwy::SortDescending>(values, std::greater());
}

} // namespace spamm
