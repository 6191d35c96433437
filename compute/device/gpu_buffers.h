#pragma once

#include "compute/core/index.h"

#include <array>
#include <cstddef>
#include <memory>
#include <optional>

namespace spamm {

using Buffer = std::shared_ptr<std::byte>;

/// What ranks need of a GPU to pass bytes to each other.
class GpuBuffers {
public:
    /// Names a buffer to the other processes of the machine.
    using Handle = std::array<std::byte, 64>;

    virtual ~GpuBuffers() = default;

    /// These throw MemoryError.
    virtual Buffer onGpu(Index bytes) const = 0;
    virtual Buffer pinned(Index bytes) const = 0;

    /// Of a buffer on the GPU. None where the system cannot share it.
    virtual std::optional<Handle> handleOf(const Buffer& buffer) const = 0;

    /// Another process's buffer, or null if that is out of reach. It must be dropped before its owner drops it.
    virtual Buffer opened(const Handle& handle) const = 0;

    /// Between any of those. It returns at once, and keeps no order with other work than these copies.
    virtual void copy(std::byte* to, const std::byte* from, Index bytes) const = 0;

    /// For the copies, and all other work on the GPU.
    virtual void await() const = 0;
};

} // namespace spamm
