#pragma once

#include "compute/core/index.h"

#include <cuda_runtime_api.h>

#include <memory>
#include <source_location>
#include <span>

namespace spamm::cuda {

/// Throws MemoryError or DeviceError unless the call succeeded.
void check(cudaError_t status, std::source_location where = std::source_location::current());

/// An owned, uninitialised array on the current device.
template <typename T>
class DeviceArray {
public:
    DeviceArray() = default;
    explicit DeviceArray(Index size)
    {
        void* data = nullptr;
        check(cudaMalloc(&data, size * sizeof(T)));
        m_data.reset(static_cast<T*>(data));
    }

    T* data() const { return m_data.get(); }

private:
    struct Free {
        void operator()(T* data) const { cudaFree(data); }
    };

    std::unique_ptr<T, Free> m_data;
};

/// A queue of work on one device, independent of every other.
class Stream {
public:
    enum class Priority { Background, Interactive };

    /// Makes the device current.
    explicit Stream(int device, Priority priority = Priority::Background);

    cudaStream_t get() const { return m_stream.get(); }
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
        return copy;
    }

    /// Waits for the copy, and so for all earlier work.
    template <typename T>
    void download(const T* from, std::span<T> to) const
    {
        check(cudaMemcpyAsync(to.data(), from, to.size_bytes(), cudaMemcpyDeviceToHost, get()));
        synchronize();
    }

    /// Copies a rectangle in either direction, and waits for it. Strides count elements.
    template <typename T>
    void copyRows(const T* from, Index fromStride, T* to, Index toStride, Index rows, Index cols) const
    {
        check(cudaMemcpy2DAsync(to, toStride * sizeof(T), from, fromStride * sizeof(T), cols * sizeof(T), rows,
                                cudaMemcpyDefault, get()));
        synchronize();
    }

private:
    int m_device;
    std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> m_stream{nullptr, cudaStreamDestroy};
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
    using Event = std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)>;

    static Event makeEvent();

    Event m_start;
    Event m_stop;
};

int deviceAttribute(cudaDeviceAttr attribute, int device);

Index freeDeviceBytes();

} // namespace spamm::cuda
