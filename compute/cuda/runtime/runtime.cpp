#include "compute/cuda/runtime/runtime.h"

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
    if (status == cudaErrorStreamCaptureUnsupported || status == cudaErrorStreamCaptureImplicit) {
        throw InputError("a CUDA graph is being captured, and this call cannot be part of one: it waits for the GPU");
    }
    if (status == cudaErrorInitializationError) {
        throw DeviceError("CUDA cannot start in this process. It never can in the child of a fork whose parent had "
                          "started it; spawn such a process instead");
    }
    throw DeviceError(fmt::format("CUDA failed: {} ({}:{})", cudaGetErrorString(status),
                                  std::filesystem::path(where.file_name()).filename().string(), where.line()));
}

struct Stream::Owner final : Spare {
    explicit Owner(Priority wanted) : priority(wanted)
    {
        int lowest = 0;
        int highest = 0;
        check(cudaDeviceGetStreamPriorityRange(&lowest, &highest));
        cudaStream_t made = nullptr;
        check(cudaStreamCreateWithPriority(&made, cudaStreamNonBlocking,
                                           priority == Priority::Interactive ? highest : lowest));
        stream.reset(made);
    }

    Priority priority;
    std::unique_ptr<CUstream_st, ReleaseOnItsDevice<cudaStreamDestroy>> stream;
};

void Stream::Retire::operator()(Owner* owner) const
{
    keepSpare(std::unique_ptr<Spare>(owner));
}

Stream::Stream(int device, Priority priority) : m_device(device)
{
    makeCurrent();
    auto owner = takeSpare<Owner>([=](const Owner& spare) { return spare.priority == priority; });
    m_owner.reset((owner ? std::move(owner) : std::make_unique<Owner>(priority)).release());
    m_stream = m_owner->stream.get();
}

Stopwatch::Stopwatch() : m_start(makeEvent()), m_stop(makeEvent()) {}

Stopwatch::Event Stopwatch::makeEvent()
{
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event));
    return {event, {}};
}

double Stopwatch::seconds() const
{
    check(cudaEventSynchronize(m_stop.get()));
    float milliseconds = 0.0F;
    check(cudaEventElapsedTime(&milliseconds, m_start.get(), m_stop.get()));
    return milliseconds / 1e3;
}

void enterCallersStream(int device, cudaStream_t stream)
{
    check(cudaSetDevice(device));
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    check(cudaStreamIsCapturing(stream, &capture));
    check(capture == cudaStreamCaptureStatusNone ? cudaSuccess : cudaErrorStreamCaptureUnsupported);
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
    return std::max<Index>(0, static_cast<Index>(free) + spareBytes() - reserve);
}

} // namespace spamm::cuda
