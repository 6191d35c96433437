#pragma once

#include "compute/core/progress.h"
#include "compute/cuda/kernels/schedule.h"
#include "compute/cuda/runtime.h"

namespace spamm::cuda {

/// Owns the memory of a Schedule, and watches a kernel work through it.
class PatchQueue {
public:
    PatchQueue(const Shape& padded, StepLists lists, int device);

    static Index bytesNeeded(const Shape& padded, StepLists lists);

    const Schedule& schedule() const { return m_schedule; }

    /// Waits for the stream. A stop request empties the queue, so that only the patches under way are finished.
    void await(const Stream& stream, const Progress& progress, std::string_view activity) const;

private:
    Stream m_watching; ///< Reaches the ticket while the kernel runs.
    Schedule m_schedule;
    DeviceArray<int> m_work;
    DeviceArray<PatchJob> m_jobs;
    DeviceArray<unsigned> m_ticket;
    DeviceArray<int> m_stepIndices;
    DeviceArray<std::byte> m_stepMasks;
};

} // namespace spamm::cuda
