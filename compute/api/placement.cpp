#include "compute/api/placement.h"

#include "compute/cuda/arrays/gpu_arrays.h"
#include "compute/cuda/runtime/gpu_context.h"

#include <fmt/format.h>

namespace spamm::api {

DevicePtr Placement::device() const
{
    try {
        return backend == BackendChoice::Cpu ? makeDevice(backend) : sharedGpu(gpu);
    } catch (const DeviceError&) {
        if (backend == BackendChoice::Cuda) {
            throw;
        }
        return makeDevice(BackendChoice::Cpu);
    }
}

Placement placementOf(std::string_view backend, std::optional<int> gpu)
{
    const BackendChoice choice = parseBackendChoice(backend);
    if (!gpu) {
        return {choice, currentGpu()};
    }
    if (choice == BackendChoice::Cpu) {
        throw InputError(fmt::format("GPU {} is named, but the back end is the CPU; give only one of them", *gpu));
    }
    if (*gpu < 0) {
        throw InputError(fmt::format("GPUs are counted from 0, so there is no GPU {}", *gpu));
    }
    return {BackendChoice::Cuda, *gpu};
}

void requireMemoryToReach(Reach reach, const Device& device, const Problem& problem)
{
    try {
        requireRoomToReach(reach, device, problem);
    } catch (const InputError& error) {
        throw MemoryError(error.what());
    }
}

} // namespace spamm::api
