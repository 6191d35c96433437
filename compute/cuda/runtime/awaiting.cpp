#include "compute/cuda/runtime/awaiting.h"

#include <chrono>
#include <thread>

namespace spamm::cuda {

void awaitJobs(const Stream& stream, const Stream& watching, const Tickets& tickets, const Progress& progress,
               std::string_view activity)
{
    using namespace std::chrono_literals;
    const auto start = std::chrono::steady_clock::now();
    auto nextLook = start + 25ms;
    cudaError_t status = cudaSuccess;
    try {
        while ((status = cudaStreamQuery(stream.get())) == cudaErrorNotReady) {
            progress.throwIfStopped();
            const auto now = std::chrono::steady_clock::now();
            if (now >= nextLook) {
                const int jobs = watching.download(tickets.jobs, 1).front();
                const int taken = std::min(watching.download(tickets.next, 1).front(), jobs);
                progress.report(activity, static_cast<double>(taken) / std::max(jobs, 1));
                nextLook += 25ms;
            }
            // Waking up can take a millisecond, which would show in a short kernel.
            if (now > start + 20ms) {
                std::this_thread::sleep_for(50us);
            }
        }
    } catch (const Cancelled&) {
        // Again and again, since the stream may not have reset the counters yet.
        constexpr int pastEveryJob = 1 << 30;
        while (cudaStreamQuery(stream.get()) == cudaErrorNotReady) {
            check(cudaMemcpyAsync(tickets.next, &pastEveryJob, sizeof(int), cudaMemcpyHostToDevice, watching.get()));
            watching.synchronize();
            std::this_thread::sleep_for(500us);
        }
        throw;
    }
    check(status);
}

} // namespace spamm::cuda
