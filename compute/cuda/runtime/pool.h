#pragma once

#include "compute/core/memory.h"
#include "compute/cuda/runtime/gpu_context.h"

#include <functional>
#include <memory>
#include <span>
#include <typeinfo>

// What a GPU keeps for later calls, since allocating takes longer than most products: blocks of memory, streams, and
// results with their work space. All of it together stays within 1/16 of the GPU's memory, and gives way to new needs.
namespace spamm::cuda {

/// Of all that is in use on all GPUs. Spares do not count.
MemoryTally& deviceMemory();

/// What this thread has added to that, less what it has taken away.
Index& bytesTakenByThisThread();

/// Something that the pool can keep. It is made while its GPU is the current one.
class Spare {
public:
    virtual ~Spare() = default;

    /// Of the GPU's memory.
    virtual Index bytes() const { return 0; }

    int ownGpu() const { return m_gpu; }

    /// While its GPU is the current one: false once the caller has reset that.
    bool isAlive() const { return m_context == currentGpuContextId(); }

private:
    int m_gpu = currentGpu();
    unsigned long long m_context = currentGpuContextId();
};

/// From any thread and at any time, as a garbage collector does: it leaves neither a context nor a failure behind.
void keepSpare(std::unique_ptr<Spare> spare);

/// The newest of this type on the current GPU that fits, or null.
std::unique_ptr<Spare> takeSpare(const std::type_info& type, const std::function<bool(const Spare&)>& fits);

template <typename Kind, typename Fits>
std::unique_ptr<Kind> takeSpare(const Fits& fits)
{
    auto spare = takeSpare(typeid(Kind), [&](const Spare& each) { return fits(static_cast<const Kind&>(each)); });
    return std::unique_ptr<Kind>(static_cast<Kind*>(spare.release()));
}

/// On the current GPU.
Index spareBytes();

/// On every GPU. Returns whether that gave back any memory.
bool freeSpares();

/// Memory on the current GPU, or on the host where copies reach it at full speed and kernels can write to it.
class MemoryBlock final : public Spare {
public:
    enum class Place { Gpu, Pinned };

    /// Waits for the GPU, which may still use the block, and keeps it as a spare.
    struct Retire {
        void operator()(MemoryBlock* block) const;
    };
    using Held = std::unique_ptr<MemoryBlock, Retire>;

    /// A spare that is little larger, or a new one. Throws MemoryError.
    static Held of(Index size, Place place);

    MemoryBlock(Index size, Place place);
    ~MemoryBlock() override;

    MemoryBlock(const MemoryBlock&) = delete;
    MemoryBlock& operator=(const MemoryBlock&) = delete;

    void* data() const { return m_data; }
    Index bytes() const override { return m_place == Place::Gpu ? m_size : 0; }

private:
    void* m_data = nullptr;
    std::span<std::byte> m_pages; ///< Of a pinned block that is not CUDA's own.
    Index m_size;
    Place m_place;
};

} // namespace spamm::cuda
