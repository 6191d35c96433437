#pragma once

#include "compute/mpi/ranks.h"

namespace spamm::test {

/// Runs the work on so many ranks, each of which is a thread. Their messages behave as the strictest MPI allows: a send
/// is not done until its receiver waits for it. An exception fails the test.
void onRanks(int count, const std::function<void(const mpi::RanksPtr&)>& work);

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
