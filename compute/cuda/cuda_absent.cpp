#include "compute/cuda/cuda_backend.h"
#include "compute/sparse_multiplier.h"

namespace spamm {

BackendPtr makeCudaBackend(const CudaOptions& /*options*/)
{
    throw DeviceError("this program was built without CUDA; use the CPU back end, or rebuild it with nvcc");
}

std::optional<std::string> whyNoGpu()
{
    return std::nullopt;
}

std::unique_ptr<SparseMultiplier> makeCudaSparseMultiplier()
{
    throw DeviceError("this program was built without CUDA, and so without cuSPARSE");
}

} // namespace spamm
