#include "compute/cuda/cuda_baselines.h"

#include "compute/cuda/kernels/entries.h"
#include "compute/cuda/patch_matrix.h"

#include <cusolverDn.h>
#include <fmt/format.h>

namespace spamm::cuda {
namespace {

void checkSolver(cusolverStatus_t status)
{
    if (status != CUSOLVER_STATUS_SUCCESS) {
        throw DeviceError(fmt::format("cuSOLVER failed with status {}", static_cast<int>(status)));
    }
}

DeviceArray<double> expanded(const PatchMatrix& matrix, Index stride, const Stream& stream)
{
    DeviceArray<double> dense(stride * stride);
    stream.clear(dense.data(), stride * stride);
    launchExpand(matrix.view(), Precision::Fp64, reinterpret_cast<std::byte*>(dense.data()), stride, stream.get());
    return dense;
}

} // namespace

std::optional<double> CudaBaselines::eigensolverSeconds(const DeviceMatrix& matrix, const DeviceMatrix* metric) const
{
    const Stream stream(m_device);
    const Index stride = roundUp(matrix.layout().rows, patchEdge);
    // The library counts its work space, of up to three such arrays, in 32 bits.
    if (3 * stride * stride > std::numeric_limits<int>::max() ||
        6 * stride * stride * Index{sizeof(double)} > deviceRoom()) {
        return std::nullopt;
    }
    cusolverDnHandle_t handle = nullptr;
    checkSolver(cusolverDnCreate(&handle));
    const std::unique_ptr<cusolverDnContext, decltype(&cusolverDnDestroy)> owner(handle, cusolverDnDestroy);
    checkSolver(cusolverDnSetStream(handle, stream.get()));

    const auto n = static_cast<int>(matrix.layout().rows);
    const auto pitch = static_cast<int>(stride);
    const DeviceArray<double> a = expanded(onGpu(matrix), stride, stream);
    const DeviceArray<double> b = metric ? expanded(onGpu(*metric), stride, stream) : DeviceArray<double>();
    const DeviceArray<double> values(n);
    const DeviceArray<int> info(1);
    constexpr auto kind = CUSOLVER_EIG_TYPE_1;
    constexpr auto job = CUSOLVER_EIG_MODE_VECTOR;
    constexpr auto triangle = CUBLAS_FILL_MODE_LOWER;
    int size = 0;
    checkSolver(metric ? cusolverDnDsygvd_bufferSize(handle, kind, job, triangle, n, a.data(), pitch, b.data(), pitch,
                                                     values.data(), &size)
                       : cusolverDnDsyevd_bufferSize(handle, job, triangle, n, a.data(), pitch, values.data(), &size));
    const DeviceArray<double> work(size);

    const Stopwatch stopwatch;
    stopwatch.start(stream);
    checkSolver(metric ? cusolverDnDsygvd(handle, kind, job, triangle, n, a.data(), pitch, b.data(), pitch,
                                          values.data(), work.data(), size, info.data())
                       : cusolverDnDsyevd(handle, job, triangle, n, a.data(), pitch, values.data(), work.data(), size,
                                          info.data()));
    stopwatch.stop(stream);
    if (const int status = stream.download(info.data(), 1).front(); status != 0) {
        throw DeviceError(fmt::format("cuSOLVER's eigensolver failed with status {}", status));
    }
    return stopwatch.seconds();
}

} // namespace spamm::cuda
