#pragma once

#include "compute/device/device.h"
#include "compute/mpi/gpu_post.h"
#include "compute/mpi/ranks.h"
#include "compute/mpi/row_bands.h"

#include <map>

namespace spamm::mpi {

/// What a device shares with its matrices and vectors, which may outlive it.
struct Crew {
    RanksPtr ranks;
    DevicePtr local;

    /// For the matrices of each size. Matrices and vectors move to new bands when they are next used.
    std::map<Index, std::shared_ptr<const RowBands>> bands = {};

    mutable std::weak_ptr<Post> gpuPost = {};

    /// For bytes in the device's own memory.
    std::shared_ptr<Post> post() const
    {
        std::shared_ptr<Post> kept = gpuPost.lock();
        if (std::unique_ptr<GpuBuffers> buffers = kept ? nullptr : local->buffers()) {
            gpuPost = kept = makeGpuPost(*ranks, std::move(buffers));
        }
        return kept ? kept : makeHostPost(*ranks);
    }
};

} // namespace spamm::mpi
