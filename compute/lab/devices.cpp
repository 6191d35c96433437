#include "compute/lab/devices.h"

#include "compute/cpu/cpu_device.h"

#include <fmt/format.h>

#include <utility>

namespace spamm {

DevicePtr numberedDevice(Index number, const ProblemSettings& settings, const DeviceFactory& factory)
{
    if (settings.backend == BackendChoice::Cpu) {
        if (number != 0) {
            throw InputError(fmt::format("the CPU back end has only device 0, not {}", number));
        }
        return factory(BackendChoice::Cpu);
    }
    if (!std::in_range<int>(number)) {
        throw InputError(fmt::format("there is no device {}", number));
    }
    return makeCudaDevice({.device = static_cast<int>(number), .kernels = settings.kernels});
}

DevicePtr makeDevice(BackendChoice choice)
{
    if (choice == BackendChoice::Cpu) {
        return makeCpuDevice();
    }
    try {
        return makeCudaDevice();
    } catch (const DeviceError&) {
        if (choice == BackendChoice::Cuda) {
            throw;
        }
        return makeCpuDevice();
    }
}

StartedDevice startDevice(const ProblemSettings& settings, const DeviceFactory& factory)
{
    if (!settings.devices.empty()) {
        const DevicePtr device = numberedDevice(settings.devices.front(), settings, factory);
        return {device, device->name(), std::nullopt};
    }
    const DevicePtr usual = factory(settings.backend);
    const bool isGpu = usual->kind() == BackendChoice::Cuda;
    const DevicePtr device =
        isGpu && settings.kernels != CudaKernels::Fastest ? numberedDevice(0, settings, factory) : usual;
    return {device, device->name(),
            !isGpu && settings.backend == BackendChoice::Auto ? std::optional(whyNoGpu()) : std::nullopt};
}

std::string_view nameOf(CudaKernels kernels)
{
    switch (kernels) {
    case CudaKernels::Portable: return "portable";
    case CudaKernels::Plain: return "plain";
    case CudaKernels::Fastest:
    case CudaKernels::Patches:
    case CudaKernels::AlwaysSplit:
    case CudaKernels::AlwaysCorrect: break;
    }
    return "fastest";
}

CudaKernels parseKernels(std::string_view name)
{
    for (const CudaKernels kernels : {CudaKernels::Fastest, CudaKernels::Portable, CudaKernels::Plain}) {
        if (name == nameOf(kernels)) {
            return kernels;
        }
    }
    throw InputError(fmt::format("unknown kernels '{}': choose fastest, portable or plain", name));
}

} // namespace spamm
