#pragma once

#include "compute/mpi/thread_ranks.h"

namespace spamm::test {

/// As mpi::onThreads(), where an exception fails the test.
void onRanks(int count, const std::function<void(const mpi::RanksPtr&)>& work,
             const mpi::BuffersOfRank& buffersOf = {});

/// The message of the exception that a call throws.
template <typename Error, typename Work>
std::string messageOf(const Work& work)
{
    try {
        work();
    } catch (const Error& error) {
        return error.what();
    }
    return "nothing was thrown";
}

} // namespace spamm::test
