#include "compute/core/parallel.h"
#include "compute/core/thread_team.h"

#include <gmock/gmock.h>
#include <omp.h>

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

TEST(ThreadTeam, ReturnsOnlyWhenEveryHelperThatJoinedHasFinished)
{
    ThreadTeam team(4);
    for (int round = 0; round < 2000; ++round) {
        std::vector<int> visits(round % 7 + 1);
        std::atomic<std::size_t> next = 0;
        team.run([&](int /*place*/) {
            for (std::size_t item = next++; item < visits.size(); item = next++) {
                std::this_thread::yield();
                ++visits[item];
            }
        });
        ASSERT_THAT(visits, testing::Each(1));
    }
}

TEST(ThreadTeam, WakesHelpersThatHaveFallenAsleep)
{
    ThreadTeam team(3);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    std::atomic<unsigned> places = 0;
    team.run([&](int place) {
        places |= 1U << static_cast<unsigned>(place);
        for (int wait = 0; places != 0b111U && wait < 10'000; ++wait) {
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
    });
    EXPECT_EQ(places, 0b111U);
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

/// The indices that a loop's items see, and the loops nested in those.
std::vector<int> indicesSeen()
{
    std::vector<int> indices(200);
    parallelFor(100, [&](Index outer) {
        const int own = threadIndex();
        parallelFor(2, [&](Index inner) { indices[2 * outer + inner] = threadIndex() == own ? own : -1; });
        std::this_thread::yield();
    });
    return indices;
}

TEST(ParallelFor, IndexesItsOwnThreadsAndNotThoseOfTheCaller)
{
    std::atomic<int> callers = 0;
#pragma omp parallel num_threads(threadCount() + 2)
    {
        ++callers;
        EXPECT_EQ(threadIndex(), 0);
        EXPECT_THAT(indicesSeen(), testing::Each(0));
        parallelFor(1, [](Index) { EXPECT_EQ(threadIndex(), 0); });
    }
    EXPECT_GT(callers, threadCount());
}

TEST(ParallelFor, TakesFewerThreadsWhenToldToButNeverMore)
{
    const int count = threadCount();
    omp_set_num_threads(1);
    EXPECT_THAT(indicesSeen(), testing::Each(0));
    omp_set_num_threads(count + 5);
    EXPECT_THAT(indicesSeen(), testing::Each(testing::AllOf(testing::Ge(0), testing::Lt(count))));
    EXPECT_EQ(threadCount(), count);
    omp_set_num_threads(count);
}

} // namespace
} // namespace spamm
