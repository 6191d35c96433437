#include "compute/core/sort.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

namespace spamm {
namespace {

template <typename Key>
std::vector<Key> shuffled(std::vector<Key> keys)
{
    std::ranges::shuffle(keys, std::minstd_rand(keys.size()));
    return keys;
}

TEST(Sort, OrdersShortAndLongRunsAlike)
{
    for (std::size_t count = 0; count < 300; ++count) {
        std::vector<std::uint64_t> ascending(count);
        std::iota(ascending.begin(), ascending.end(), (std::uint64_t{1} << 63U) - count / 2);
        std::vector<std::uint64_t> keys = shuffled(ascending);
        sortAscending(keys);
        EXPECT_EQ(keys, ascending);

        std::vector<double> descending(count);
        std::iota(descending.rbegin(), descending.rend(), -20.5);
        std::vector<double> values = shuffled(descending);
        sortDescending(values);
        EXPECT_EQ(values, descending);
    }
}

} // namespace
} // namespace spamm
