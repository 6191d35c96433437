#include "tests/support/thread_ranks.h"

#include "compute/core/parallel.h"

#include <gtest/gtest.h>
#include <thread>

namespace spamm::test {

void onRanks(int count, const std::function<void(const mpi::RanksPtr&)>& work, const mpi::BuffersOfRank& buffersOf)
{
    const auto onOneThread = [&](const mpi::RanksPtr& ranks) {
        setThreadLimit(1);
        EXPECT_NO_THROW(work(ranks));
    };
    // Not on the test's own thread, which keeps its limit.
    std::jthread([&] { mpi::onThreads(count, onOneThread, buffersOf); }).join();
}

} // namespace spamm::test
