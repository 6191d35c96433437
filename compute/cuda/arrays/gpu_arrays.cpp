#include "compute/cuda/arrays/gpu_arrays.h"

#include "compute/cuda/cuda_device.h"
#include "compute/cuda/transfer/reading.h"

#include <unistd.h>

#include <map>
#include <mutex>
#include <numeric>

namespace spamm {
namespace {

/// Calls launch(the matrix, the stream), and waits for that.
template <typename Arrays, typename Launch>
void copyOut(const DeviceMatrix& matrix, std::span<const std::int32_t> placeOf, const Arrays& arrays,
             const Launch& launch)
{
    const auto stream = cuda::Stream::borrowed(arrays.gpu, static_cast<cudaStream_t>(arrays.stream));
    cuda::enterCallersStream(arrays.gpu, stream.get());
    const cuda::GpuMatrix& own = cuda::gpuMatrix(matrix);
    if (own.device != arrays.gpu || own.shape.rows != arrays.rows || own.shape.cols != arrays.cols) {
        throw InputError("the array does not have the shape and the GPU of the matrix");
    }
    const auto places = placeOf.empty() ? cuda::DeviceArray<std::int32_t>() : stream.upload(placeOf);
    cuda::Readable readable = own.readable();
    readable.placeOf = places.data();
    launch(readable, stream.get());
    stream.synchronize();
}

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

void copyToGpuArray(const DeviceMatrix& matrix, std::span<const std::int32_t> placeOf, const GpuArray& array)
{
    copyOut(matrix, placeOf, array,
            [&](const cuda::Readable& entries, cudaStream_t) { cuda::queueCopy(entries, array); });
}

void copyToGpuPattern(const DeviceMatrix& matrix, std::span<const std::int32_t> placeOf, const GpuCsr& arrays)
{
    copyOut(matrix, placeOf, arrays, [&](const cuda::Readable& entries, cudaStream_t stream) {
        cuda::launchReadAtColumns(entries, {0, arrays.rows}, arrays, stream);
    });
}

std::vector<Index> countForGpuCsr(const DeviceMatrix& matrix, double least)
{
    const cuda::GpuMatrix& own = cuda::gpuMatrix(matrix);
    return cuda::nonzerosInRowsOf(own.readable(), least, cuda::Stream(own.device));
}

void copyToGpuCsr(const DeviceMatrix& matrix, double least, const GpuCsr& arrays)
{
    copyOut(matrix, {}, arrays, [&](const cuda::Readable& entries, cudaStream_t stream) {
        cuda::launchListNonzeros(entries, least, {0, arrays.rows}, arrays, stream);
    });
}

bool releaseGpuMemory()
{
    return cuda::freeSpares();
}

} // namespace spamm
