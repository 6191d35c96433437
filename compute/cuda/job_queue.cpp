#include "compute/cuda/job_queue.h"

#include <algorithm>
#include <chrono>
#include <thread>

namespace spamm::cuda {
namespace {

Schedule sizesOf(const Shape& padded, const JobLayout& layout)
{
    const Index steps = layout.slicesPerStep == 0 ? 0 : padded.k / blockEdge / layout.slicesPerStep;
    return {.layout = layout,
            .jobRows = static_cast<int>(ceilDiv(padded.m / patchEdge, layout.patchRows())),
            .jobCols = static_cast<int>(ceilDiv(padded.n / patchEdge, layout.patchCols())),
            .stepsPerJob = static_cast<int>(steps)};
}

Index stepCount(const Schedule& schedule)
{
    return Index{schedule.jobCount()} * schedule.stepsPerJob;
}

} // namespace

JobQueue::JobQueue(const Shape& padded, const JobLayout& layout, int device)
    : m_watching(device, Stream::Priority::Interactive),
      m_schedule(sizesOf(padded, layout)),
      m_work(m_schedule.jobCount()),
      m_jobs(m_schedule.jobCount()),
      m_ticket(1),
      m_busyJobs(1),
      m_stepIndices(stepCount(m_schedule)),
      m_stepMasks(stepCount(m_schedule) * layout.maskBytes())
{
    m_schedule.work = m_work.data();
    m_schedule.jobs = m_jobs.data();
    m_schedule.ticket = m_ticket.data();
    m_schedule.busyJobs = m_busyJobs.data();
    m_schedule.stepIndices = m_stepIndices.data();
    m_schedule.stepMasks = m_stepMasks.data();
}

Index JobQueue::bytesNeeded(const Shape& padded, const JobLayout& layout)
{
    return stepCount(sizesOf(padded, layout)) * (layout.maskBytes() + Index{sizeof(int)});
}

const Schedule& JobQueue::plan(const NormsByDepth& norms, double threshold, const Stream& stream) const
{
    launchWeighing(norms, threshold, m_schedule, stream.get());
    launchOrdering(m_schedule, stream.get());
    return m_schedule;
}

void JobQueue::await(const Stream& stream, const Progress& progress, std::string_view activity) const
{
    using namespace std::chrono_literals;
    const int jobs = m_schedule.jobCount();
    auto nextLook = std::chrono::steady_clock::now() + 25ms;
    cudaError_t status = cudaSuccess;
    try {
        while ((status = cudaStreamQuery(stream.get())) == cudaErrorNotReady) {
            progress.throwIfStopped();
            if (std::chrono::steady_clock::now() >= nextLook) {
                int ticket = 0;
                m_watching.download<int>(m_ticket.data(), {&ticket, 1});
                progress.report(activity, static_cast<double>(std::min(ticket, jobs)) / jobs);
                nextLook += 25ms;
            }
            std::this_thread::sleep_for(50us);
        }
    } catch (const Cancelled&) {
        // Again and again, since the scheduling kernel may not have reset the ticket yet.
        while (cudaStreamQuery(stream.get()) == cudaErrorNotReady) {
            m_watching.copyRows(&jobs, 1, m_ticket.data(), 1, 1, 1);
            std::this_thread::sleep_for(500us);
        }
        throw;
    }
    check(status);
}

} // namespace spamm::cuda
