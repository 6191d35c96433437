#pragma once

#include "compute/core/memory.h"
#include "compute/cuda/runtime/gpu_context.h"
#include "compute/cuda/runtime/pool.h"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <source_location>
#include <span>
#include <vector>

namespace spamm::cuda {

/// Throws MemoryError or DeviceError unless the call succeeded.
void check(cudaError_t status, std::source_location where = std::source_location::current());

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

/// What the current device and its pool can still give, less a little for the libraries and for kernels that are not
/// yet loaded.
Index deviceRoom();

/// The same, but a small need is taken to fit, since asking takes longer than a small product. If it does not, the
/// allocation says so.
inline Index deviceRoomFor(Index bytes)
{
    constexpr Index small = Index{384} << 20;
    return bytes <= small ? small : deviceRoom();
}

/// Whether so many bytes are a small part of the room. An iteration holds about six arrays of its largest size.
constexpr bool canSpareMore(Index bytes, Index room)
{
    return 6 * bytes <= room;
}

/// Rounds up a size that differs from call to call, so that the pool is likely to have a spare for it.
constexpr Index amongFewSizes(Index size)
{
    return static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(size)));
}

/// An owned, uninitialised array on the current device.
template <typename T>
class DeviceArray {
public:
    DeviceArray() = default;
    explicit DeviceArray(Index size) { reserve(size); }

    T* data() const { return m_data ? static_cast<T*>(m_data->data()) : nullptr; }
    Index bytes() const { return m_data ? m_bytes : 0; }
    Index capacity() const { return bytes() / Index{sizeof(T)}; }

    /// Loses the contents if it has to grow. The array is never null afterwards.
    void reserve(Index size)
    {
        if (m_data && size <= capacity()) {
            return;
        }
        m_data.reset();
        m_bytes = std::max<Index>(size, 1) * Index{sizeof(T)};
        m_data = MemoryBlock::of(m_bytes, MemoryBlock::Place::Gpu);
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
    MemoryBlock::Held m_data;
    Index m_bytes = 0;
};

/// An uninitialised array on the host that copies reach at full speed, and that kernels can write to.
template <typename T>
class PinnedArray {
public:
    PinnedArray() = default;
    explicit PinnedArray(Index size)
        : m_data(MemoryBlock::of(std::max<Index>(size, 1) * Index{sizeof(T)}, MemoryBlock::Place::Pinned))
    {
    }

    T* data() const { return m_data ? static_cast<T*>(m_data->data()) : nullptr; }

private:
    MemoryBlock::Held m_data;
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

    /// Waits for the copy. A large one goes through pinned memory, which all threads fill while the last part travels.
    template <typename T>
    void upload(std::span<const T> from, T* to) const
    {
        copyToGpu(to, from.data(), static_cast<Index>(from.size_bytes()));
    }

    template <typename T>
    DeviceArray<T> upload(std::span<const T> values) const
    {
        DeviceArray<T> copy(std::ssize(values));
        upload(values, copy.data());
        return copy;
    }

    /// Likewise. It waits for all earlier work too.
    template <typename T>
    void download(const T* from, std::span<T> to) const
    {
        copyToHost(to.data(), from, static_cast<Index>(to.size_bytes()));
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

    void copyToGpu(void* to, const void* from, Index bytes) const;
    void copyToHost(void* to, const void* from, Index bytes) const;

    struct Owner;
    struct Retire {
        void operator()(Owner* owner) const;
    };

    int m_device;
    cudaStream_t m_stream = nullptr;
    std::unique_ptr<Owner, Retire> m_owner;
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
