#include "compute/cuda/cuda_device.h"

#include "compute/cuda/baselines/cuda_baselines.h"
#include "compute/cuda/cuda_sums.h"
#include "compute/cuda/cuda_vectors.h"
#include "compute/cuda/kernels/transfer/entries.h"
#include "compute/cuda/measuring/cuda_workload.h"
#include "compute/cuda/measuring/exact_comparison.h"
#include "compute/cuda/mixed/arithmetic.h"
#include "compute/cuda/product/cuda_product.h"
#include "compute/cuda/transfer/loading.h"

#include <fmt/format.h>

namespace spamm::cuda {
namespace {

void requireDevice(int device)
{
    int driver = 0;
    check(cudaDriverGetVersion(&driver));
    if (driver == 0) {
        throw DeviceError("no NVIDIA driver is installed");
    }
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaErrorInsufficientDriver) {
        throw DeviceError(fmt::format("the NVIDIA driver is too old: it supports CUDA {}, and this build needs CUDA {}",
                                      driver / 1000, CUDART_VERSION / 1000));
    }
    check(status);
    if (device < 0 || device >= count) {
        throw DeviceError(fmt::format("there is no GPU {}: this machine has {}, counted from 0", device, count));
    }
}

class CudaDevice final : public Device {
public:
    explicit CudaDevice(const CudaOptions& options) : m_device(options.device), m_baselines(options.device)
    {
        requireDevice(m_device);
        check(cudaSetDevice(m_device));
        cudaDeviceProp properties{};
        check(cudaGetDeviceProperties(&properties, m_device));
        m_name = properties.name;
        m_capabilities = capabilitiesOf(m_device, options.kernels);
    }

    BackendChoice kind() const override { return BackendChoice::Cuda; }
    std::string name() const override { return m_name; }

    Storage storage(TileSize tile) const override
    {
        check(cudaSetDevice(m_device));
        return {storedBlockFor(tile), deviceRoom(), "GPU"};
    }

    MemoryTally& memory() const override { return deviceMemory(); }

    std::vector<Precision> mixedArithmetics(TileSize tile) const override
    {
        return tile == mixed::tileSize ? std::vector{Precision::Fp64, Precision::Fp32, Precision::Fp16}
                                       : std::vector{Precision::Fp64};
    }

    NormMap normMap(const MatrixSource& source, TileSize tile, Precision precision,
                    const Progress& progress) const override
    {
        return streamNormMap(source, tile, ofEntries(precision), Stream(m_device), progress);
    }

    std::unique_ptr<WorkloadCounter> workloadCounter(const NormMaps& maps) const override
    {
        return makeWorkloadCounter(maps, m_device);
    }

    std::unique_ptr<DeviceMatrix> load(const MatrixSource& source, const NormMap& map, TileSize tile,
                                       Precision precision, const Progress& progress) const override
    {
        if (precision != Precision::Mixed || tile != mixed::tileSize) {
            return loadRounded(source, map, tile, ofEntries(precision), Stream(m_device), progress);
        }
        std::unique_ptr<DeviceMatrix> matrix = loadExactTiles(source, map, m_device, progress);
        const Index bytes = mixed::asMixed(matrix.get())->planes * mixed::planeBytes;
        const Index room = deviceRoom();
        const bool isWorthHalving = source.rows() == source.cols() && !canSpareMore(bytes, room) && bytes < room;
        return isWorthHalving ? mixed::halvedIfSymmetric(std::move(matrix), progress) : std::move(matrix);
    }

    void multiply(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options, Product& result,
                  const Progress& progress) const override
    {
        if (mixed::canMultiply(a, b, options)) {
            mixed::multiplyAdd(a, b, options, {.first = {}, .drop = options.drop, .mixedThreshold = options.threshold},
                               result, progress);
        } else {
            multiplyValid(onGpu(a), onGpu(b), options, m_capabilities, result, progress);
        }
    }

    void combine(const Combination& combination, Product& result, const Progress& progress) const override
    {
        if (mixed::canCombine(combination)) {
            mixed::combine(combination, result, progress);
        } else {
            combinePatches(combination, result, progress);
        }
    }

    void multiplyAdd(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options,
                     Combination combination, Product& work, Product& result, const Progress& progress) const override
    {
        if (!mixed::canMultiply(a, b, options) || !mixed::canCombine(combination)) {
            Device::multiplyAdd(a, b, options, combination, work, result, progress);
        } else if (result.matrix.get() == &a || result.matrix.get() == &b) {
            mixed::multiplyAdd(a, b, options, combination, work, progress);
            std::swap(work, result);
        } else {
            mixed::multiplyAdd(a, b, options, combination, result, progress);
        }
    }

    double innerProduct(const DeviceMatrix& a, const DeviceMatrix& b, const Progress& progress) const override
    {
        progress.throwIfStopped();
        const mixed::MixedMatrix* one = mixed::asMixed(&a);
        const mixed::MixedMatrix* other = mixed::asMixed(&b);
        return one && other ? mixed::innerProductOf(*one, *other) : innerProductOf(onGpu(a), onGpu(b));
    }

    std::vector<double> skippingErrors(const DeviceMatrix& a, const DeviceMatrix& b, std::span<const double> thresholds,
                                       const Progress& progress) const override
    {
        return skippingErrorsOf(onGpu(a), onGpu(b), thresholds, m_capabilities, progress);
    }

    ErrorSums compare(const DeviceMatrix& approx, const DeviceMatrix& exact, const Block& region,
                      std::span<RowCells<double>> tileErrors, const Progress& progress) const override
    {
        progress.throwIfStopped();
        if (const mixed::MixedMatrix* tiles = mixed::asMixed(&approx)) {
            const Interval patchRows{region.row / patchEdge, ceilDiv(region.rows, patchEdge)};
            return compareWithExact(*tiles->unpacked(patchRows), onGpu(exact), region, tileErrors);
        }
        return compareWithExact(onGpu(approx), onGpu(exact), region, tileErrors);
    }

    std::unique_ptr<DeviceVectors> vectors(Index rows) const override { return makeCudaVectors(rows, m_device); }

    const Baselines& baselines() const override { return m_baselines; }

private:
    int m_device;
    CudaBaselines m_baselines;
    std::string m_name;
    Capabilities m_capabilities;
};

} // namespace
} // namespace spamm::cuda

namespace spamm {

DevicePtr makeCudaDevice(const CudaOptions& options)
{
    try {
        return std::make_shared<const cuda::CudaDevice>(options);
    } catch (const std::runtime_error& error) {
        throw DeviceError(fmt::format("CUDA cannot run: {}", error.what()));
    }
}

std::optional<std::string> whyNoGpu()
{
    try {
        makeCudaDevice({.device = currentGpu()});
        return std::nullopt;
    } catch (const DeviceError& error) {
        return error.what();
    }
}

} // namespace spamm
