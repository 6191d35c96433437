#include "compute/cuda/product/job_queue.h"

#include "compute/core/norm.h"
#include "compute/cuda/runtime/awaiting.h"

#include <algorithm>

namespace spamm::cuda {
namespace {

GroupGrid gridFor(const JobRequest& request, Index cols)
{
    // A small product fits in the cache and ends with its heaviest job, so there each job is a group of its own.
    constexpr Index mostLoneJobs = 512;
    constexpr Index groupEdge = 8;
    // Listing the steps of this many groups, work or not, is quicker than one more launch.
    constexpr Index mostUnlisted = 1024;

    const Index jobRows = ceilDiv(request.patchRows.count, request.layout.patchRows());
    const Index jobCols = ceilDiv(ceilDiv(cols, patchEdge), request.layout.patchCols());
    const Index edge = jobRows * jobCols <= mostLoneJobs ? 1 : groupEdge;
    const Index height = std::min(jobRows, std::max(edge, edge * edge / jobCols));
    const Index width = edge * edge / height;
    const Index bands = ceilDiv(jobRows, height);
    const Index across = ceilDiv(jobCols, width);
    return {static_cast<int>(request.patchRows.first),
            static_cast<int>(request.patchRows.end()),
            static_cast<int>(height),
            static_cast<int>(width),
            static_cast<int>(bands),
            static_cast<int>(across),
            !request.fillsEveryTile && bands * across > mostUnlisted && across <= mostListedAcross};
}

Index patchesIn(const Schedule& schedule, Index groups)
{
    return groups * schedule.grid.jobsPerGroup() * schedule.layout.patches;
}

} // namespace

JobQueue::JobQueue(int device) : m_stream(device), m_watching(device, Stream::Priority::Interactive) {}

void JobQueue::workOn(cudaStream_t stream)
{
    m_stream = Stream::borrowed(m_stream.device(), stream);
    if (!m_fetched.data()) {
        m_fetched = PinnedArray<Counters>(1);
    }
}

const Schedule& JobQueue::prepare(const JobRequest& request, PatchMatrix& c)
{
    m_schedule = {request.layout,         gridFor(request, c.shape.cols), positiveThreshold(request.threshold),
                  request.fillsEveryTile, request.upperTriangle,          request.isChained,
                  request.premise};
    const GroupGrid& grid = m_schedule.grid;
    const Index groups = grid.isListed ? std::max<Index>(m_listedGroups, grid.bands) : Index{grid.bands} * grid.across;
    const Index jobs = groups * grid.jobsPerGroup();
    if (jobs > m_listed.capacity()) {
        requireRoomFor(request, c, groups, 0, 0);
    }
    m_groups.reserve(groups);
    m_weights.reserve(jobs);
    m_listed.reserve(jobs);
    m_ordered.reserve(jobs);
    m_steps.reserve(0);
    c.patchRows.reserve(ceilDiv(c.shape.rows, patchEdge));
    c.patches.reserve(patchesIn(m_schedule, groups));
    c.entries.reserve(0);
    c.patchCount = c.slots = 0;

    m_schedule.roomForGroups = groups;
    m_schedule.roomForSteps = m_steps.capacity() / request.layout.stepBytes();
    m_schedule.roomForSlots =
        request.storesEntries ? c.entries.capacity() / c.slotBytes() : std::numeric_limits<Index>::max();
    m_schedule.counters = m_counters.data();
    m_schedule.groups = m_groups.data();
    m_schedule.weights = m_weights.data();
    m_schedule.listed = m_listed.data();
    m_schedule.ordered = m_ordered.data();
    m_schedule.steps = m_steps.data();
    m_stream.clear(m_counters.data(), 1);
    return m_schedule;
}

void JobQueue::queueScheduling(const Operands& operands) const
{
    const GroupGrid& grid = m_schedule.grid;
    const Index patchRows = ceilDiv(operands.c.rows, patchEdge);
    if (grid.isListed || grid.endPatchRow - grid.firstPatchRow < patchRows) {
        m_stream.clear(operands.c.patchRows, patchRows); // The listing only writes the rows that have a group.
    }
    if (grid.isListed) {
        launchGroupListing(operands, m_schedule, m_stream.get());
    }
    launchStepListing(operands, m_schedule, m_stream.get());
    launchOrdering(m_schedule, m_stream.get());
}

void JobQueue::await(const Progress& progress, std::string_view activity) const
{
    if (m_fetched.data()) {
        check(cudaMemcpyAsync(m_fetched.data(), m_counters.data(), sizeof(Counters), cudaMemcpyDeviceToHost,
                              m_stream.get()));
    }
    awaitJobs(m_stream, m_watching, {&m_counters.data()->jobs, &m_counters.data()->ticket}, progress, activity);
}

bool JobQueue::hadRoom(const JobRequest& request, PatchMatrix& c)
{
    m_asked = m_fetched.data() ? *m_fetched.data() : m_stream.download(m_counters.data(), 1).front();
    const Index groups = m_schedule.groupCount(m_asked);
    const auto steps = static_cast<Index>(m_asked.steps);
    const Index slots = request.storesEntries ? static_cast<Index>(m_asked.slots) : 0;
    const bool fits = m_schedule.hasRoomFor(m_asked);
    if (!fits || bytesNeeded(request, c, groups, steps, slots) > request.mostBytes) {
        requireRoomFor(request, c, groups, steps, slots);
    }
    if (fits) {
        c.patchCount = patchesIn(m_schedule, groups);
        c.slots = slots;
        m_hasRun = true;
        return true;
    }
    // One product gets just what it needs. In a series, each tends to need a little more than the last.
    const bool isAmple = m_hasRun && canSpareMore(bytesNeeded(request, c, groups, steps, slots),
                                                  std::min(deviceRoom() + bytesHeld(c), request.mostBytes));
    const auto grown = [isAmple](Index needed) { return isAmple ? needed + needed / 4 : needed; };
    if (groups > m_schedule.roomForGroups) {
        m_listedGroups = grown(groups);
    }
    if (slots * c.slotBytes() > c.entries.capacity() || steps > m_schedule.roomForSteps) {
        // Both go first, as the room that was required counts on what they give back.
        c.entries = {};
        m_steps = {};
        c.entries.reserve(grown(slots) * c.slotBytes());
        m_steps.reserve(grown(steps) * request.layout.stepBytes());
    }
    return false;
}

Index JobQueue::bytesNeeded(const JobRequest& request, const PatchMatrix& c, Index groups, Index steps,
                            Index slots) const
{
    constexpr Index bytesPerJob = 2 * sizeof(Job) + sizeof(int);
    return groups * m_schedule.grid.jobsPerGroup() * bytesPerJob + patchesIn(m_schedule, groups) * c.recordBytes() +
           steps * request.layout.stepBytes() + slots * c.slotBytes();
}

Index JobQueue::bytesHeld(const PatchMatrix& c) const
{
    return m_weights.bytes() + m_listed.bytes() + m_ordered.bytes() + m_steps.bytes() + c.patches.bytes() +
           c.norms.bytes() + c.entries.bytes();
}

void JobQueue::requireRoomFor(const JobRequest& request, const PatchMatrix& c, Index groups, Index steps,
                              Index slots) const
{
    requireRoom("the product", bytesNeeded(request, c, groups, steps, slots),
                std::min({deviceRoom() + bytesHeld(c), request.mostBytes, mostSlots * c.slotBytes()}), "GPU");
}

} // namespace spamm::cuda
