#include "compute/cuda/cuda_device.h"

#include "compute/core/underflow.h"
#include "compute/cuda/cuda_eigensolver.h"
#include "compute/cuda/cuda_sums.h"
#include "compute/cuda/cuda_vectors.h"
#include "compute/cuda/kernels/transfer/entries.h"
#include "compute/cuda/measuring/cuda_instruments.h"
#include "compute/cuda/mixed/arithmetic.h"
#include "compute/cuda/mixed/parking.h"
#include "compute/cuda/mixed/tile_trade.h"
#include "compute/cuda/product/cuda_product.h"
#include "compute/cuda/runtime/cuda_buffers.h"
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
    explicit CudaDevice(const CudaOptions& options) : m_device(options.device)
    {
        requireDevice(m_device);
        check(cudaSetDevice(m_device));
        cudaDeviceProp properties{};
        check(cudaGetDeviceProperties(&properties, m_device));
        m_name = properties.name;
        m_capabilities = capabilitiesOf(m_device, options.kernels);
        m_instruments = makeInstruments(m_device, m_capabilities);
    }

    BackendChoice kind() const override { return BackendChoice::Cuda; }
    std::optional<int> gpu() const override { return m_device; }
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

    std::unique_ptr<DeviceMatrix> load(const MatrixSource& source, const NormMap& map, TileSize tile,
                                       Precision precision, const Progress& progress) const override
    {
        return loadRounded(source, map, tile, ofEntries(precision), Stream(m_device), progress);
    }

    DeviceResult loadWhole(const MatrixSource& source, TileSize tile, Precision precision,
                           const std::function<void(const NormMap&)>& checkMap, const Progress& progress) const override
    {
        if (precision != Precision::Mixed || tile != mixed::tileSize) {
            return Device::loadWhole(source, tile, precision, checkMap, progress);
        }
        DeviceResult whole = loadExactTiles(source, m_device, progress);
        const double norm = whole.figures.norm;
        if (!isFarFromRangeEnds(precision, norm, norm, norm)) {
            checkMap(normMap(source, tile, precision, progress));
        }
        const Index bytes = gpuMatrix(*whole.matrix).bytes();
        const Index room = deviceRoom();
        // Beside a large one the launches do not show. What an iteration makes of it may take ten times its memory.
        constexpr Index largeBytes = Index{1} << 28;
        if (source.rows() == source.cols() && (bytes > largeBytes || !canSpareMore(10 * bytes, room)) && bytes < room) {
            mixed::halveIfSymmetric(whole, progress);
        }
        return whole;
    }

    TileTable tableOf(const DeviceMatrix& matrix) const override
    {
        return matrix.layout().tile == mixed::tileSize ? mixed::tableOf(matrix) : Device::tableOf(matrix);
    }

    std::unique_ptr<DeviceMatrix> matrixOf(TileTable tiles) const override
    {
        return tiles.layout.tile == mixed::tileSize ? mixed::matrixOf(std::move(tiles), m_device)
                                                    : Device::matrixOf(std::move(tiles));
    }

    std::unique_ptr<GpuBuffers> buffers() const override { return makeBuffers(m_device); }

    std::unique_ptr<TileCarrier> carrierFor(TileSize tile) const override
    {
        return tile == mixed::tileSize ? mixed::makeCarrier(m_device) : nullptr;
    }

    std::unique_ptr<const DeviceMatrix> transposedView(const std::shared_ptr<const DeviceMatrix>& matrix) const override
    {
        auto tiles = std::dynamic_pointer_cast<const mixed::MixedMatrix>(matrix);
        return tiles ? mixed::transposedView(std::move(tiles)) : nullptr;
    }

    Parked parked(const DeviceMatrix& matrix) const override { return mixed::parked(matrix); }

    void retire(std::unique_ptr<DeviceMatrix> result) const override
    {
        if (dynamic_cast<GpuMatrix&>(*result).isReusable) {
            keepSpare(std::unique_ptr<Spare>(static_cast<GpuMatrix*>(result.release())));
        }
    }

    void multiply(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options, DeviceResult& result,
                  const Progress& progress) const override
    {
        awaitVectors(m_device);
        if (mixed::canMultiply(a, b, options)) {
            mixed::multiplyAdd(a, b, possible(options),
                               {.first = {}, .drop = options.drop, .mixedThreshold = options.threshold}, result,
                               progress);
        } else {
            const PatchesPtr left = unpackedIfMixed(a);
            multiplyValid(*left, *(&b == &a ? left : unpackedIfMixed(b)), options, m_capabilities, result, progress);
        }
    }

    void combine(const Combination& combination, DeviceResult& result, const Progress& progress) const override
    {
        awaitVectors(m_device);
        if (mixed::canCombine(combination)) {
            mixed::combine(combination, result, progress);
        } else {
            combinePatches(combination, result, progress);
        }
    }

    void multiplyAdd(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options,
                     Combination combination, DeviceResult& work, DeviceResult& result,
                     const Progress& progress) const override
    {
        awaitVectors(m_device);
        if (!mixed::canMultiply(a, b, options) || !mixed::canCombine(combination)) {
            Device::multiplyAdd(a, b, options, combination, work, result, progress);
        } else if (result.matrix.get() == &a || result.matrix.get() == &b) {
            mixed::multiplyAdd(a, b, possible(options), combination, work, progress);
            std::swap(work, result);
        } else {
            mixed::multiplyAdd(a, b, possible(options), combination, result, progress);
        }
    }

    double innerProduct(const DeviceMatrix& a, const DeviceMatrix& b, const Progress& progress) const override
    {
        progress.throwIfStopped();
        const mixed::MixedMatrix* one = mixed::asMixed(&a);
        const mixed::MixedMatrix* other = mixed::asMixed(&b);
        return one && other ? mixed::innerProductOf(*one, *other)
                            : innerProductOf(*unpackedIfMixed(a), *unpackedIfMixed(b));
    }

    std::unique_ptr<DeviceVectors> vectors(Index rows) const override { return makeCudaVectors(rows, m_device); }

    Eigenvectors diagonalise(const DeviceMatrix& matrix, const DeviceMatrix* metric) const override
    {
        awaitVectors(m_device);
        return diagonaliseByCusolver(*this, matrix, metric);
    }

    /// Those of an H100, for a GPU with these multiprocessors and this share of fp64.
    Rates rates() const override
    {
        const double slower = 132.0 / deviceAttribute(cudaDevAttrMultiProcessorCount, m_device);
        const double inFp64 = deviceAttribute(cudaDevAttrSingleToDoublePrecisionPerfRatio, m_device) / 2.0;
        return {2e-4, 1e-9 * slower, {1e-5, 3e-9 * slower, 8e-13 * slower * std::sqrt(inFp64)}};
    }

    const Instruments& instruments() const override { return *m_instruments; }

private:
    /// Only Hopper gains from adding more.
    ProductOptions possible(ProductOptions options) const
    {
        options.mayAddMore = options.mayAddMore && m_capabilities.hopper;
        return options;
    }

    int m_device;
    std::string m_name;
    Capabilities m_capabilities;
    std::unique_ptr<Instruments> m_instruments;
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

int gpuCount()
{
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

} // namespace spamm
