#include "compute/cuda/runtime/cuda_buffers.h"

#include "compute/cuda/runtime/runtime.h"

#include <bit>

namespace spamm::cuda {
namespace {

class CudaBuffers final : public GpuBuffers {
public:
    explicit CudaBuffers(int device) : m_stream(device) {}

    Buffer onGpu(Index bytes) const override
    {
        // A smaller block would share its page, and so its handle, with others.
        constexpr Index page = Index{2} << 20;
        m_stream.makeCurrent();
        const Index room = deviceRoomFor(bytes);
        requireRoom("the exchange between ranks", bytes, room, "GPU");
        const Index size = std::max(page, 2 * bytes <= room ? amongFewSizes(bytes) : bytes);
        const auto owner = std::make_shared<DeviceArray<std::byte>>(size);
        return {owner, owner->data()};
    }

    Buffer pinned(Index bytes) const override
    {
        m_stream.makeCurrent();
        const auto owner = std::make_shared<PinnedArray<std::byte>>(amongFewSizes(bytes));
        return {owner, owner->data()};
    }

    std::optional<Handle> handleOf(const Buffer& buffer) const override
    {
        m_stream.makeCurrent();
        cudaIpcMemHandle_t handle{};
        return succeeds(cudaIpcGetMemHandle(&handle, buffer.get())) ? std::optional(std::bit_cast<Handle>(handle))
                                                                    : std::nullopt;
    }

    Buffer opened(const Handle& handle) const override
    {
        m_stream.makeCurrent();
        void* start = nullptr;
        if (!succeeds(cudaIpcOpenMemHandle(&start, std::bit_cast<cudaIpcMemHandle_t>(handle),
                                           cudaIpcMemLazyEnablePeerAccess))) {
            return nullptr;
        }
        return {static_cast<std::byte*>(start), ReleaseOnItsDevice<cudaIpcCloseMemHandle>()};
    }

    void copy(std::byte* to, const std::byte* from, Index bytes) const override
    {
        m_stream.makeCurrent();
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, m_stream.get()));
    }

    void await() const override
    {
        m_stream.makeCurrent();
        check(cudaDeviceSynchronize());
    }

private:
    static bool succeeds(cudaError_t status)
    {
        cudaGetLastError(); // Or the next launch would report a failure as its own.
        return status == cudaSuccess;
    }

    Stream m_stream;
};

} // namespace

std::unique_ptr<GpuBuffers> makeBuffers(int device)
{
    return std::make_unique<CudaBuffers>(device);
}

} // namespace spamm::cuda
