#include "compute/cuda/cuda_backend.h"

namespace spamm {

BackendPtr makeCudaBackend(const CudaOptions& /*options*/)
{
    throw DeviceError("this program was built without CUDA; use the CPU back end, or rebuild it with nvcc");
}

} // namespace spamm
