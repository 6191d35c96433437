#pragma once

#include "compute/lab/request.h"

#include <functional>

namespace spamm {

/// Auto takes the GPU where one works. An explicit Cuda that cannot run throws DeviceError with the reason.
/// Starting a GPU can take a second.
DevicePtr makeDevice(BackendChoice choice);

using DeviceFactory = std::function<DevicePtr(BackendChoice)>;

/// One that `--devices` names.
DevicePtr numberedDevice(Index number, const ProblemSettings& settings, const DeviceFactory& factory);

/// The first of the team also does stages 1 and 2.
struct Devices {
    DeviceTeam team;
    std::string name;
    std::optional<std::string> whyNoGpu; ///< Where the automatic choice fell back to the CPU.
};

/// Those that the settings name. Listed devices are GPUs, unless the back end is the CPU, which is device 0.
Devices startDevices(const ProblemSettings& settings, const DeviceFactory& factory);

std::string_view nameOf(CudaKernels kernels);

/// Throws InputError, listing the names, for any other text.
CudaKernels parseKernels(std::string_view name);

} // namespace spamm
