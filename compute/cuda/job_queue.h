#pragma once

#include "compute/core/progress.h"
#include "compute/cuda/kernels/schedule.h"
#include "compute/cuda/runtime.h"

namespace spamm::cuda {

/// Owns the memory of a Schedule, and watches a kernel work through it.
class JobQueue {
public:
    JobQueue(const Shape& padded, const JobLayout& layout, int device);

    static Index bytesNeeded(const Shape& padded, const JobLayout& layout);

    /// Queues the scheduling of the valid products, for the kernel that is queued next.
    const Schedule& plan(const NormsByDepth& norms, double threshold, const Stream& stream) const;

    /// Waits for the stream. A stop request empties the queue, so that only the jobs under way are finished.
    void await(const Stream& stream, const Progress& progress, std::string_view activity) const;

private:
    Stream m_watching; ///< Reaches the ticket while the kernel runs.
    Schedule m_schedule;
    DeviceArray<int> m_work;
    DeviceArray<Job> m_jobs;
    DeviceArray<int> m_ticket;
    DeviceArray<int> m_busyJobs;
    DeviceArray<int> m_stepIndices;
    DeviceArray<std::byte> m_stepMasks;
};

} // namespace spamm::cuda
