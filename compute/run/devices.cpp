#include "compute/run/devices.h"

#include "compute/cpu/cpu_device.h"
#include "compute/cuda/cuda_device.h"

namespace spamm {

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

} // namespace spamm
