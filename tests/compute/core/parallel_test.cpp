#include "compute/core/parallel.h"

#include <gmock/gmock.h>

#include <atomic>
#include <thread>
#include <vector>

namespace spamm {
namespace {

TEST(ParallelFor, RunsEachItemOnceEvenWhenNested)
{
    std::vector<int> visits(600);
    parallelFor(20, [&](Index outer) { parallelFor(30, [&](Index inner) { ++visits[outer * 30 + inner]; }); });
    EXPECT_THAT(visits, testing::Each(1));
}

TEST(ParallelFor, RethrowsTheFailureOfAnItem)
{
    const auto failAtSeven = [](Index item) {
        if (item == 7) {
            throw InputError("seven");
        }
    };
    EXPECT_THROW(parallelFor(100, failAtSeven), InputError);
}

TEST(ParallelFor, ReportsOnTheCallingThreadAndStopsWhenAsked)
{
    const std::stop_source stop;
    const std::thread::id caller = std::this_thread::get_id();
    const Progress progress(stop.get_token(),
                            [&](std::string_view, double) { EXPECT_EQ(std::this_thread::get_id(), caller); });
    std::atomic<Index> started = 0;
    const auto stopAtTen = [&](Index) {
        if (++started >= 10) {
            stop.request_stop();
        }
    };
    EXPECT_THROW(parallelFor(100000, progress, "Counting", stopAtTen), Cancelled);
    EXPECT_LE(started, 10 + threadCount());
}

} // namespace
} // namespace spamm
