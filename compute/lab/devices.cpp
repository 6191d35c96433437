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

Devices startDevices(const ProblemSettings& settings, const DeviceFactory& factory)
{
    Devices devices;
    devices.team.split = settings.split.value_or(SplitKind::Balanced);
    for (const Index number : settings.devices) {
        devices.team.devices.push_back(numberedDevice(number, settings, factory));
    }
    if (settings.devices.empty()) {
        const DevicePtr device = factory(settings.backend);
        const bool isGpu = device->kind() == BackendChoice::Cuda;
        if (!isGpu && settings.backend == BackendChoice::Auto) {
            devices.whyNoGpu = whyNoGpu();
        }
        const bool hasOwnKernels = isGpu && settings.kernels != CudaKernels::Fastest;
        devices.team.devices = {hasOwnKernels ? numberedDevice(0, settings, factory) : device};
    }
    devices.name = devices.team.name();
    return devices;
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
