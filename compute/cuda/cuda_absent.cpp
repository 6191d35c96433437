#include "compute/cuda/cuda_device.h"

namespace spamm {

DevicePtr makeCudaDevice(const CudaOptions& /*options*/)
{
    throw DeviceError("this program was built without CUDA; use the CPU back end, or rebuild it with nvcc");
}

std::optional<std::string> whyNoGpu()
{
    return std::nullopt;
}

} // namespace spamm
