#include "compute/io/read_limits.h"
#include "tests/compute/io/scratch_folder.h"

#include <fmt/format.h>

namespace spamm::test {
namespace {

using testing::HasSubstr;

/// Long enough to be read in several batches, each parsed on several threads.
struct LongText : ScratchFolder {
    static constexpr Index lineCount = 40000;

    static std::string lines()
    {
        std::string text;
        for (Index line = 0; line < lineCount; ++line) {
            text += fmt::format("{};{:>1000}\r\n", -line, 7);
        }
        return text;
    }
};

TEST_F(LongText, KeepsItsOrder)
{
    const Rows rows = read(save("long.csv", lines()));
    ASSERT_EQ(std::ssize(rows), lineCount);
    for (Index line = 0; line < lineCount; ++line) {
        ASSERT_EQ(rows[line], (std::vector{static_cast<double>(-line), 7.0}));
    }
}

TEST_F(LongText, IsRefusedAtItsFirstFault)
{
    EXPECT_THAT(refusalOf(save("long.csv", lines() + "1;first\n" + lines() + "1;second\n")),
                HasSubstr("line 40001: column 2: \"first\""));
}

TEST_F(LongText, HasOneDecimalMarkThroughout)
{
    EXPECT_EQ(read(save("late.csv", lines() + "0,5;1\n")).back(), (std::vector{0.5, 1.0}));
    EXPECT_THAT(refusalOf(save("mixed.csv", "1.000;1\n" + lines() + "0,5;1\n")), HasSubstr("one decimal mark"));
}

TEST_F(LongText, ReportsProgressAndCanBeCancelled)
{
    std::stop_source stop;
    double reached = 0.0;
    const Progress progress(stop.get_token(), [&](std::string_view activity, double fraction) {
        EXPECT_EQ(activity, "Reading long.csv");
        reached = fraction;
        if (fraction > 0.05) {
            stop.request_stop();
        }
    });
    EXPECT_THROW(openSource(save("long.csv", lines() + lines() + lines()), {}, progress), Cancelled);
    EXPECT_LT(reached, 0.5);
}

TEST_F(LongText, MayHaveLinesUpToTheLimit)
{
    const std::string longest = std::string(maxLineBytes - 1, '#') + "\r\n";
    EXPECT_EQ(read(save("longest.csv", "1\n" + longest + "2\n")), (Rows{{1}, {2}}));
    EXPECT_THAT(refusalOf(save("longer.csv", "1\n#" + longest)),
                HasSubstr("line 2: the line is longer than the limit"));
}

using Opening = ScratchFolder;

TEST_F(Opening, NamesWhatIsWrongWithThePath)
{
    EXPECT_THAT(refusalOf(pathOf("absent.csv")), HasSubstr("No such file"));
    EXPECT_THAT(refusalOf(pathOf("")), HasSubstr("Is a directory"));
    EXPECT_THAT(refusalOf("gauss:n=4"), HasSubstr("exp, alg, ones, kernel, water, silicon and graphene"));
}

TEST_F(Opening, TakesGeneratorsToo)
{
    EXPECT_EQ(read("exp:n=2,v=0.5"), (Rows{{1, 0.5}, {0.5, 1}}));
}

TEST(ReadLimits, RefuseMoreMemoryThanIsFree)
{
    EXPECT_THROW(requireRoomToRead("vast.npy", 1e18), InputError);
    EXPECT_NO_THROW(requireRoomToRead("small.npy", 1e3));
}

} // namespace
} // namespace spamm::test
