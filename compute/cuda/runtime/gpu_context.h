#pragma once

// A thread's CUDA context says which GPU is its current one, and is shared with every other library in the process.
// Nothing here starts CUDA, so a process that has only used the CPU can still fork children that use a GPU.
namespace spamm {

struct GpuContext {
    void* handle = nullptr; ///< A CUcontext. Null for a thread that has not used a GPU.
};

GpuContext currentGpuContext();
void makeCurrent(GpuContext context);

/// Differs for a context that was made anew, as after cudaDeviceReset().
unsigned long long currentGpuContextId();

/// 0 for a thread without a context.
int currentGpu();

/// Gives the thread its context back, or leaves it without one again.
class CurrentGpuKept {
public:
    CurrentGpuKept() = default;
    ~CurrentGpuKept() { makeCurrent(m_context); }

    CurrentGpuKept(const CurrentGpuKept&) = delete;
    CurrentGpuKept& operator=(const CurrentGpuKept&) = delete;

private:
    GpuContext m_context = currentGpuContext();
};

} // namespace spamm
