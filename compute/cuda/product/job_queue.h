#pragma once

#include "compute/cuda/kernels/schedule/schedule.h"
#include "compute/cuda/patch_matrix.h"

namespace spamm::cuda {

/// What is to be scheduled.
struct JobRequest {
    JobLayout layout;
    double threshold = 0.0;
    Interval patchRows;
    bool fillsEveryTile = false;
    bool upperTriangle = false;
    bool isChained = false;    ///< As in Schedule.
    bool storesEntries = true; ///< Otherwise C only gets its records.
    Index mostBytes = std::numeric_limits<Index>::max();
    Premise premise = {};
};

/// Owns the memory of a Schedule, and watches a kernel work through it. It keeps that memory, and C's, from one product
/// to the next, and grows them when a schedule turns out to need more.
class JobQueue {
public:
    explicit JobQueue(int device);

    const Stream& stream() const { return m_stream; }

    /// From now on, in place of its own.
    void workOn(cudaStream_t stream);

    /// Makes room for all that is known to be needed, and resets the counters. Throws MemoryError.
    const Schedule& prepare(const JobRequest& request, PatchMatrix& c);

    /// Queues the scheduling of the valid products, for the kernel that is queued next.
    void queueScheduling(const Operands& operands) const;

    /// As awaitJobs().
    void await(const Progress& progress, std::string_view activity) const;

    /// After await(): whether the schedule had room, and then gives C its counts. If not, no job was started, and the
    /// next prepare() makes more.
    bool hadRoom(const JobRequest& request, PatchMatrix& c);

    /// Of the last schedule that had room.
    Index jobCount() const { return m_asked.jobs; }
    Index validProducts() const { return static_cast<Index>(m_asked.validProducts); }

    Index bytesHeld(const PatchMatrix& c) const;

private:
    Index bytesNeeded(const JobRequest& request, const PatchMatrix& c, Index groups, Index steps, Index slots) const;
    void requireRoomFor(const JobRequest& request, const PatchMatrix& c, Index groups, Index steps, Index slots) const;

    Stream m_stream;
    Stream m_watching; ///< Reaches the counters while a kernel runs.
    Schedule m_schedule;
    Counters m_asked;
    PinnedArray<Counters> m_fetched; ///< On a caller's stream, where a second wait for the counters would show.
    Index m_listedGroups = 0;        ///< The most that a schedule has had.
    bool m_hasRun = false;
    DeviceArray<Counters> m_counters{1};
    DeviceArray<Group> m_groups;
    DeviceArray<int> m_weights;
    DeviceArray<Job> m_listed;
    DeviceArray<Job> m_ordered;
    DeviceArray<std::byte> m_steps;
};

} // namespace spamm::cuda
