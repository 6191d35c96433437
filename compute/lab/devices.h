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

struct StartedDevice {
    DevicePtr device;
    std::string name;                    ///< For a record that was opened, that of the device which made it.
    std::optional<std::string> whyNoGpu; ///< Where the automatic choice fell back to the CPU.
};

/// The first that the settings name. Listed devices are GPUs, unless the back end is the CPU, which is device 0.
StartedDevice startDevice(const ProblemSettings& settings, const DeviceFactory& factory);

std::string_view nameOf(CudaKernels kernels);

/// Throws InputError, listing the names, for any other text.
CudaKernels parseKernels(std::string_view name);

} // namespace spamm
