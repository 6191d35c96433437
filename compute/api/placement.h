#pragma once

#include "compute/lab/preparation.h"

#include <optional>

namespace spamm::api {

/// Where a caller wants its work done.
struct Placement {
    BackendChoice backend = BackendChoice::Auto;
    int gpu = 0; ///< Unless the choice falls on the CPU.

    /// Throws DeviceError where the back end must be a GPU that cannot run.
    DevicePtr device() const;
};

/// A GPU that is named must be used. Without one, it is the calling thread's current GPU. Throws InputError for an
/// unknown back end, and for one that does not go with the GPU.
Placement placementOf(std::string_view backend, std::optional<int> gpu);

/// Throws MemoryError if the tiles of sparse matrices do not fit. To the command line that is bad input, but a program
/// can free some memory and try again.
void requireMemoryToReach(Reach reach, const Device& device, const Problem& problem);

} // namespace spamm::api
