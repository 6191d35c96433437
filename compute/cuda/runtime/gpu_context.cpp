#include "compute/cuda/runtime/gpu_context.h"

#include "compute/core/errors.h"
#include "compute/core/shared_library.h"

#include <cuda.h>

#include <optional>

namespace spamm {
namespace {

/// The runtime cannot tell whether a thread has a context, and gives it one when it is asked.
struct ContextCalls : SharedLibrary {
    ContextCalls() : SharedLibrary("libcuda", 1) {}

    SPAMM_IMPORT(cuCtxGetCurrent);
    SPAMM_IMPORT(cuCtxSetCurrent);
    SPAMM_IMPORT(cuCtxGetDevice);
    SPAMM_IMPORT(cuCtxGetId);
};

/// None on a machine without a driver. Until CUDA has started, each call fails.
const std::optional<ContextCalls>& contextCalls()
{
    static const std::optional<ContextCalls> calls = []() -> std::optional<ContextCalls> {
        try {
            return ContextCalls();
        } catch (const DeviceError&) {
            return std::nullopt;
        }
    }();
    return calls;
}

} // namespace

GpuContext currentGpuContext()
{
    CUcontext context = nullptr;
    const auto& driver = contextCalls();
    return {driver && driver->cuCtxGetCurrent(&context) == CUDA_SUCCESS ? context : nullptr};
}

void makeCurrent(GpuContext context)
{
    if (const auto& driver = contextCalls(); driver && currentGpuContext().handle != context.handle) {
        driver->cuCtxSetCurrent(static_cast<CUcontext>(context.handle));
    }
}

unsigned long long currentGpuContextId()
{
    unsigned long long id = 0;
    const auto& driver = contextCalls();
    return driver && driver->cuCtxGetId(nullptr, &id) == CUDA_SUCCESS ? id : 0;
}

int currentGpu()
{
    CUdevice gpu = 0;
    const auto& driver = contextCalls();
    return driver && driver->cuCtxGetDevice(&gpu) == CUDA_SUCCESS ? gpu : 0;
}

} // namespace spamm
