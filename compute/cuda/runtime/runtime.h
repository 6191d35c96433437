#pragma once

#include "compute/core/memory.h"
#include "compute/cuda/runtime/gpu_context.h"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <memory>
#include <source_location>
#include <span>
#include <vector>

namespace spamm::cuda {

/// Throws MemoryError or DeviceError unless the call succeeded.
void check(cudaError_t status, std::source_location where = std::source_location::current());

/// Of the DeviceArrays on all GPUs.
MemoryTally& deviceMemory();

/// The bytes of the DeviceArrays that this thread has allocated, less those that it has freed.
Index& bytesTakenByThisThread();

/// A deleter for what is made on the current device. It may run on any thread and at any time, as a garbage collector
/// does, so it leaves neither a context nor a failure behind.
template <auto Release>
struct ReleaseOnItsDevice {
    int device = currentGpu();

    template <typename Object>
    void operator()(Object* object) const
    {
        const CurrentGpuKept kept;
        cudaSetDevice(device);
        Release(object);
        cudaGetLastError();
    }
};

/// What the current device can still give, less a little for the libraries and for kernels that are not yet loaded.
Index deviceRoom();

/// Whether so many bytes are a small part of the room. An iteration holds about six arrays of its largest size.
constexpr bool canSpareMore(Index bytes, Index room)
{
    return 6 * bytes <= room;
}

/// An owned, uninitialised array on the current device.
template <typename T>
class DeviceArray {
public:
    DeviceArray() = default;
    explicit DeviceArray(Index size) { reserve(size); }

    T* data() const { return m_data.get(); }
    Index bytes() const { return m_data ? m_data.get_deleter().bytes : 0; }
    Index capacity() const { return bytes() / Index{sizeof(T)}; }

    /// Loses the contents if it has to grow. The array is never null afterwards.
    void reserve(Index size)
    {
        if (m_data && size <= capacity()) {
            return;
        }
        m_data.reset();
        const Index bytes = std::max<Index>(size, 1) * Index{sizeof(T)};
        void* data = nullptr;
        check(cudaMalloc(&data, bytes));
        deviceMemory().add(bytes);
        bytesTakenByThisThread() += bytes;
        m_data = {static_cast<T*>(data), Free{bytes, {}}};
    }

    /// For an array that is going to grow again: takes a quarter more, unless room is short.
    void reserveAmply(Index size)
    {
        if (!m_data || size > capacity()) {
            m_data.reset();
            reserve(canSpareMore(size * Index{sizeof(T)}, deviceRoom()) ? size + size / 4 : size);
        }
    }

private:
    struct Free {
        Index bytes;
        ReleaseOnItsDevice<cudaFree> release;

        void operator()(T* data) const
        {
            release(data);
            deviceMemory().remove(bytes);
            bytesTakenByThisThread() -= bytes;
        }
    };

    std::unique_ptr<T, Free> m_data{nullptr, Free{0, {0}}};
};

/// An uninitialised array on the host that copies reach at full speed, and that kernels can write to.
template <typename T>
class PinnedArray {
public:
    PinnedArray() = default;
    explicit PinnedArray(Index size)
    {
        void* data = nullptr;
        check(cudaHostAlloc(&data, std::max<Index>(size, 1) * sizeof(T), cudaHostAllocPortable | cudaHostAllocMapped));
        m_data = {static_cast<T*>(data), {}};
    }

    T* data() const { return m_data.get(); }

private:
    std::unique_ptr<T, ReleaseOnItsDevice<cudaFreeHost>> m_data;
};

/// A queue of work on one device, independent of every other.
class Stream {
public:
    enum class Priority { Background, Interactive };

    /// Makes the device current.
    explicit Stream(int device, Priority priority = Priority::Background);

    /// A caller's, which stays theirs.
    static Stream borrowed(int device, cudaStream_t stream) { return {device, stream}; }

    cudaStream_t get() const { return m_stream; }
    int device() const { return m_device; }

    /// The current device belongs to the thread, so every entry point starts with this.
    void makeCurrent() const { check(cudaSetDevice(m_device)); }
    void synchronize() const { check(cudaStreamSynchronize(get())); }

    /// The host's copy may be changed on return.
    template <typename T>
    DeviceArray<T> upload(std::span<const T> values) const
    {
        DeviceArray<T> copy(std::ssize(values));
        check(cudaMemcpyAsync(copy.data(), values.data(), values.size_bytes(), cudaMemcpyHostToDevice, get()));
        // Where the GPU can read pageable memory, the call may return before it has done so.
        synchronize();
        return copy;
    }

    /// Waits for the copy, and so for all earlier work.
    template <typename T>
    void download(const T* from, std::span<T> to) const
    {
        check(cudaMemcpyAsync(to.data(), from, to.size_bytes(), cudaMemcpyDeviceToHost, get()));
        synchronize();
    }

    template <typename T>
    std::vector<T> download(const T* from, Index count) const
    {
        std::vector<T> copy(count);
        download<T>(from, copy);
        return copy;
    }

    template <typename T>
    void clear(T* data, Index count) const
    {
        check(cudaMemsetAsync(data, 0, count * sizeof(T), get()));
    }

private:
    Stream(int device, cudaStream_t stream) : m_device(device), m_stream(stream) {}

    int m_device;
    cudaStream_t m_stream = nullptr;
    std::unique_ptr<CUstream_st, ReleaseOnItsDevice<cudaStreamDestroy>> m_owner{nullptr, {m_device}};
};

/// Times the work between two points of a stream on the device's own clock.
class Stopwatch {
public:
    Stopwatch();

    void start(const Stream& stream) const { check(cudaEventRecord(m_start.get(), stream.get())); }
    void stop(const Stream& stream) const { check(cudaEventRecord(m_stop.get(), stream.get())); }

    /// Waits for the stop.
    double seconds() const;

private:
    using Event = std::unique_ptr<CUevent_st, ReleaseOnItsDevice<cudaEventDestroy>>;

    static Event makeEvent();

    Event m_start;
    Event m_stop;
};

/// Makes a caller's stream, and its device, ready for our work. Throws InputError, and leaves the graph as it is, if
/// the stream is being captured.
void enterCallersStream(int device, cudaStream_t stream);

int deviceAttribute(cudaDeviceAttr attribute, int device);

} // namespace spamm::cuda
