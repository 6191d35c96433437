#pragma once

#include "compute/core/progress.h"
#include "compute/cuda/runtime/runtime.h"

namespace spamm::cuda {

/// On the device: how many jobs a kernel has, and the counter from which it takes the next.
struct Tickets {
    const int* jobs = nullptr;
    int* next = nullptr;
};

/// Waits for the stream, and reads its progress through `watching`. A stop request takes all tickets away, so that only
/// the jobs under way are finished.
void awaitJobs(const Stream& stream, const Stream& watching, const Tickets& tickets, const Progress& progress,
               std::string_view activity);

} // namespace spamm::cuda
