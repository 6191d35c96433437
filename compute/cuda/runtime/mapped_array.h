#pragma once

#include "compute/core/large_vector.h"
#include "compute/core/parallel.h"
#include "compute/cuda/runtime/runtime.h"

#include <algorithm>
#include <memory>

namespace spamm::cuda {

/// A large array on the host, which kernels of the current device can write to.
///
/// While CUDA pins memory, no other thread of the process can allocate any, so the window stalls. Pages that are
/// already in use are pinned several times as fast as those of a PinnedArray.
template <typename T>
class MappedArray {
public:
    explicit MappedArray(Index size) : m_storage(unfilledVector<T>(size + 2 * perPage))
    {
        // In whole pages, which it then shares with no other array.
        const Index count = roundUp(std::max<Index>(size, 1), perPage);
        void* start = m_storage.data();
        std::size_t room = m_storage.size() * sizeof(T);
        auto* values = static_cast<T*>(std::align(pageBytes, count * sizeof(T), start, room));

        constexpr Index perTask = 512 * perPage;
        parallelFor(ceilDiv(count, perTask), [=](Index task) {
            std::fill_n(values + task * perTask, std::min(perTask, count - task * perTask), T{});
        });
        check(cudaHostRegister(values, count * sizeof(T), cudaHostRegisterMapped));
        m_onHost.reset(values);
        check(cudaHostGetDevicePointer(&m_onDevice, values, 0));
    }

    const T* onHost() const { return m_onHost.get(); }
    T* onDevice() const { return static_cast<T*>(m_onDevice); }

private:
    static constexpr Index pageBytes = 4096;
    static constexpr Index perPage = pageBytes / Index{sizeof(T)};

    UnfilledVector<T> m_storage;
    std::unique_ptr<T, ReleaseOnItsDevice<cudaHostUnregister>> m_onHost;
    void* m_onDevice = nullptr;
};

} // namespace spamm::cuda
