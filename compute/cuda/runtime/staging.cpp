// Copies between a GPU and memory that is not pinned, which by themselves reach a sixth of the bus's rate.
#include "compute/core/parallel.h"
#include "compute/cuda/runtime/runtime.h"

namespace spamm::cuda {
namespace {

/// Below this, waking the threads takes longer than they save.
constexpr Index leastStagedBytes = Index{4} << 20;

/// Two pinned buffers, of which the bus has one while the host has the other.
class Staging {
public:
    explicit Staging(Index bytes) : m_bytes(bytes) {}

    Index parts() const { return ceilDiv(m_bytes, partBytes); }
    static Index startOf(Index part) { return part * partBytes; }
    Index bytesOf(Index part) const { return std::min(partBytes, m_bytes - startOf(part)); }
    std::byte* bufferOf(Index part) const { return m_buffers.data() + part % 2 * partBytes; }

private:
    static constexpr Index partBytes = Index{32} << 20;

    Index m_bytes;
    PinnedArray<std::byte> m_buffers{2 * partBytes};
};

} // namespace

void Stream::copyToGpu(void* to, const void* from, Index bytes) const
{
    if (bytes < leastStagedBytes) {
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, get()));
        // Where the GPU can read pageable memory, the call may return before it has done so.
        synchronize();
        return;
    }
    const Staging staging(bytes);
    for (Index part = 0; part < staging.parts(); ++part) {
        const Index start = Staging::startOf(part);
        copyInParallel(staging.bufferOf(part), static_cast<const std::byte*>(from) + start, staging.bytesOf(part));
        synchronize();
        check(cudaMemcpyAsync(static_cast<std::byte*>(to) + start, staging.bufferOf(part), staging.bytesOf(part),
                              cudaMemcpyHostToDevice, get()));
    }
    synchronize();
}

void Stream::copyToHost(void* to, const void* from, Index bytes) const
{
    if (bytes < leastStagedBytes) {
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, get()));
        synchronize();
        return;
    }
    const Staging staging(bytes);
    const auto send = [&](Index part) {
        check(cudaMemcpyAsync(staging.bufferOf(part), static_cast<const std::byte*>(from) + Staging::startOf(part),
                              staging.bytesOf(part), cudaMemcpyDeviceToHost, get()));
    };
    send(0);
    for (Index part = 0; part < staging.parts(); ++part) {
        synchronize();
        if (part + 1 < staging.parts()) {
            send(part + 1);
        }
        copyInParallel(static_cast<std::byte*>(to) + Staging::startOf(part), staging.bufferOf(part),
                       staging.bytesOf(part));
    }
}

} // namespace spamm::cuda
