#include "compute/cuda/runtime.h"

#include "compute/core/errors.h"

#include <fmt/format.h>

#include <filesystem>

namespace spamm::cuda {

void check(cudaError_t status, std::source_location where)
{
    if (status == cudaSuccess) {
        return;
    }
    cudaGetLastError(); // Or the next launch would report this failure as its own.
    if (status == cudaErrorMemoryAllocation) {
        throw MemoryError("the GPU is out of memory; a smaller precision or the CPU back end may fit");
    }
    throw DeviceError(fmt::format("CUDA failed: {} ({}:{})", cudaGetErrorString(status),
                                  std::filesystem::path(where.file_name()).filename().string(), where.line()));
}

MemoryTally& deviceMemory()
{
    static MemoryTally tally;
    return tally;
}

Stream::Stream(int device, Priority priority) : m_device(device)
{
    makeCurrent();
    int lowest = 0;
    int highest = 0;
    check(cudaDeviceGetStreamPriorityRange(&lowest, &highest));
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking,
                                       priority == Priority::Interactive ? highest : lowest));
    m_stream.reset(stream);
}

Stopwatch::Stopwatch() : m_start(makeEvent()), m_stop(makeEvent()) {}

Stopwatch::Event Stopwatch::makeEvent()
{
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event));
    return {event, cudaEventDestroy};
}

double Stopwatch::seconds() const
{
    check(cudaEventSynchronize(m_stop.get()));
    float milliseconds = 0.0F;
    check(cudaEventElapsedTime(&milliseconds, m_start.get(), m_stop.get()));
    return milliseconds / 1e3;
}

int deviceAttribute(cudaDeviceAttr attribute, int device)
{
    int value = 0;
    check(cudaDeviceGetAttribute(&value, attribute, device));
    return value;
}

Index deviceRoom()
{
    constexpr Index reserve = Index{256} << 20;
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total));
    return std::max<Index>(0, static_cast<Index>(free) - reserve);
}

} // namespace spamm::cuda
