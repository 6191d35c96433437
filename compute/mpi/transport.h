#pragma once

#include "compute/core/index.h"

#include <cstddef>
#include <span>

namespace spamm::mpi {

/// The few calls of MPI that the engine needs, on a communicator of its own. One thread at a time makes them.
class Transport {
public:
    virtual ~Transport() = default;

    virtual int rank() const = 0;
    virtual int size() const = 0;

    /// Whether send() and receive() may be given a GPU's memory.
    virtual bool takesGpuMemory() const { return false; }

    /// `all` has room for the bytes of every rank, in their order.
    virtual void allGather(std::span<const std::byte> own, std::span<std::byte> all) = 0;

    /// One number to each rank, and one from each.
    virtual void allToAll(std::span<const Index> out, std::span<Index> in) = 0;

    /// These return at once. The messages from one rank to another arrive in order, and each has fewer than 2³¹ bytes.
    virtual void send(int to, std::span<const std::byte> bytes) = 0;
    virtual void receive(int from, std::span<std::byte> bytes) = 0;

    virtual void awaitSends() = 0;
    virtual void awaitReceives() = 0;
};

} // namespace spamm::mpi
