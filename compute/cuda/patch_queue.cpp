#include "compute/cuda/patch_queue.h"

#include <algorithm>
#include <chrono>
#include <thread>

namespace spamm::cuda {
namespace {

Schedule layoutOf(const Shape& padded, StepLists lists)
{
    const Index steps = lists == StepLists::None ? 0 : padded.k / blockEdge / slicesPerStep(lists);
    return {.patchRows = static_cast<int>(padded.m / patchEdge),
            .patchCols = static_cast<int>(padded.n / patchEdge),
            .lists = lists,
            .stepsPerPatch = static_cast<int>(steps)};
}

Index stepCount(const Schedule& schedule)
{
    return Index{schedule.patchCount()} * schedule.stepsPerPatch;
}

} // namespace

PatchQueue::PatchQueue(const Shape& padded, StepLists lists, int device)
    : m_watching(device, Stream::Priority::Interactive),
      m_schedule(layoutOf(padded, lists)),
      m_work(m_schedule.patchCount()),
      m_jobs(m_schedule.patchCount()),
      m_ticket(1),
      m_stepIndices(stepCount(m_schedule)),
      m_stepMasks(stepCount(m_schedule) * stepMaskBytes(lists))
{
    m_schedule.work = m_work.data();
    m_schedule.jobs = m_jobs.data();
    m_schedule.ticket = m_ticket.data();
    m_schedule.stepIndices = m_stepIndices.data();
    m_schedule.stepMasks = m_stepMasks.data();
}

Index PatchQueue::bytesNeeded(const Shape& padded, StepLists lists)
{
    return stepCount(layoutOf(padded, lists)) * (stepMaskBytes(lists) + Index{sizeof(int)});
}

void PatchQueue::await(const Stream& stream, const Progress& progress, std::string_view activity) const
{
    using namespace std::chrono_literals;
    const auto patches = static_cast<unsigned>(m_schedule.patchCount());
    auto nextLook = std::chrono::steady_clock::now() + 25ms;
    cudaError_t status = cudaSuccess;
    try {
        while ((status = cudaStreamQuery(stream.get())) == cudaErrorNotReady) {
            progress.throwIfStopped();
            if (std::chrono::steady_clock::now() >= nextLook) {
                unsigned ticket = 0;
                m_watching.download<unsigned>(m_ticket.data(), {&ticket, 1});
                progress.report(activity, static_cast<double>(std::min(ticket, patches)) / patches);
                nextLook += 25ms;
            }
            std::this_thread::sleep_for(50us);
        }
    } catch (const Cancelled&) {
        // Again and again, since the scheduling kernel may not have reset the ticket yet.
        while (cudaStreamQuery(stream.get()) == cudaErrorNotReady) {
            m_watching.copyRows(&patches, 1, m_ticket.data(), 1, 1, 1);
            std::this_thread::sleep_for(500us);
        }
        throw;
    }
    check(status);
}

} // namespace spamm::cuda
