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

int gpuCount()
{
    return 0;
}

int currentGpu()
{
    return 0;
}

SourcePtr borrowGpuArray(const std::string& /*name*/, const GpuArray& /*array*/, const Progress& /*progress*/)
{
    refuse();
}

SourcePtr borrowGpuCsr(const std::string& /*name*/, const GpuCsr& /*arrays*/, const Progress& /*progress*/)
{
    refuse();
}

void copyToGpuArray(const DeviceMatrix& /*matrix*/, std::span<const std::int32_t> /*placeOf*/,
                    const GpuArray& /*array*/)
{
    refuse();
}

void copyToGpuPattern(const DeviceMatrix& /*matrix*/, std::span<const std::int32_t> /*placeOf*/,
                      const GpuCsr& /*arrays*/)
{
    refuse();
}

std::vector<Index> countForGpuCsr(const DeviceMatrix& /*matrix*/, double /*least*/)
{
    refuse();
}

void copyToGpuCsr(const DeviceMatrix& /*matrix*/, double /*least*/, const GpuCsr& /*arrays*/)
{
    refuse();
}

std::optional<FlushedEntries> multiplyGpuArrays(const ArrayProduct& /*product*/, const Progress& /*progress*/)
{
    refuse();
}

bool releaseGpuMemory()
{
    return false;
}

} // namespace spamm
