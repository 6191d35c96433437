#include "compute/cuda/arrays/gpu_arrays.h"

#include "compute/cuda/cuda_device.h"
#include "compute/cuda/kernels/transfer/arrays.h"
#include "compute/cuda/patch_matrix.h"

#include <unistd.h>

#include <map>
#include <mutex>
#include <numeric>

namespace spamm {
namespace {

class DiagonalReader final : public GpuTracer {
public:
    explicit DiagonalReader(int gpu) : m_stream(gpu) {}

    double traceOf(const DeviceMatrix& matrix) override
    {
        m_stream.makeCurrent();
        const cuda::PatchMatrix& patches = cuda::onGpu(matrix);
        const Index patchRows = ceilDiv(patches.shape.rows, cuda::patchEdge);
        if (patchRows > m_room) {
            m_sums = cuda::PinnedArray<double>(patchRows);
            m_room = patchRows;
        }
        cuda::launchDiagonalSums(patches.view(), patches.shape.precision, m_sums.data(), m_stream.get());
        m_stream.synchronize();
        return std::reduce(m_sums.data(), m_sums.data() + patchRows);
    }

private:
    cuda::Stream m_stream;
    cuda::PinnedArray<double> m_sums;
    Index m_room = 0;
};

} // namespace

DevicePtr sharedGpu(int gpu)
{
    static std::mutex mutex;
    // The child of a fork must find out for itself whether it can use the GPU.
    static std::map<std::pair<pid_t, int>, DevicePtr> devices;
    const std::scoped_lock lock(mutex);
    DevicePtr& device = devices[{getpid(), gpu}];
    if (!device) {
        device = makeCudaDevice({.device = gpu});
    }
    return device;
}

void copyToGpuArray(const DeviceMatrix& matrix, const GpuArray& array)
{
    cuda::enterCallersStream(array.gpu, cuda::streamOf(array));
    const cuda::PatchMatrix& patches = cuda::onGpu(matrix);
    if (patches.device != array.gpu || patches.shape.rows != array.rows || patches.shape.cols != array.cols) {
        throw InputError("the array does not have the shape and the GPU of the matrix");
    }
    cuda::launchUnpack(patches.view(), patches.shape.precision, array, cuda::streamOf(array));
    cuda::check(cudaStreamSynchronize(cuda::streamOf(array)));
}

std::unique_ptr<GpuTracer> makeGpuTracer(int gpu)
{
    return std::make_unique<DiagonalReader>(gpu);
}

} // namespace spamm
