#include "compute/core/huge_pages.h"

#include <gtest/gtest.h>

namespace spamm::test {
namespace {

TEST(HugePages, ServeTheNextTakerOnlyWhileTheyAreKept)
{
    constexpr Index bytes = 3 * hugePageBytes;
    {
        const PagesKept kept;
        const std::span<std::byte> first = takeHugePages(bytes);
        ASSERT_GE(std::ssize(first), bytes);
        first[bytes - 1] = std::byte{7};
        returnHugePages(first);
        EXPECT_GE(PagesKept::bytes(), bytes);

        const std::span<std::byte> second = takeHugePages(bytes);
        EXPECT_EQ(second[bytes - 1], std::byte{7});
        EXPECT_EQ(PagesKept::bytes(), 0);
        returnHugePages(second);
    }
    EXPECT_EQ(PagesKept::bytes(), 0);
    returnHugePages(takeHugePages(bytes));
    EXPECT_EQ(PagesKept::bytes(), 0);
}

} // namespace
} // namespace spamm::test
