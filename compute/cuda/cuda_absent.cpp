#include "compute/cuda/arrays/gpu_arrays.h"
#include "compute/cuda/cuda_device.h"
#include "compute/cuda/runtime/gpu_context.h"

namespace spamm {
namespace {

[[noreturn]] void refuse()
{
    throw DeviceError("this program was built without CUDA; use the CPU back end, or rebuild it with nvcc");
}

} // namespace

DevicePtr makeCudaDevice(const CudaOptions& /*options*/)
{
    refuse();
}

std::optional<std::string> whyNoGpu()
{
    return std::nullopt;
}

DevicePtr sharedGpu(int /*gpu*/)
{
    refuse();
}

GpuContext currentGpuContext()
{
    return {};
}

void makeCurrent(GpuContext /*context*/) {}

int currentGpu()
{
    return 0;
}

SourcePtr borrowGpuArray(const std::string& /*name*/, const GpuArray& /*array*/, const Progress& /*progress*/)
{
    refuse();
}

std::optional<int> gpuHolding(const MatrixSource& /*source*/)
{
    return std::nullopt;
}

void copyToGpuArray(const DeviceMatrix& /*matrix*/, const GpuArray& /*array*/)
{
    refuse();
}

std::optional<FlushedEntries> multiplyGpuArrays(const ArrayProduct& /*product*/, const Progress& /*progress*/)
{
    refuse();
}

bool releaseArrayWorkspaces()
{
    return false;
}

std::unique_ptr<GpuTracer> makeGpuTracer(int /*gpu*/)
{
    refuse();
}

} // namespace spamm
