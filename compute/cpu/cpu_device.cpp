#include "compute/cpu/cpu_device.h"

#include "compute/cpu/baselines/eigen_multiplier.h"
#include "compute/cpu/baselines/lapack.h"
#include "compute/cpu/baselines/open_blas.h"
#include "compute/cpu/baselines/open_blas_library.h"
#include "compute/cpu/baselines/own_dense_product.h"
#include "compute/cpu/host_vectors.h"
#include "compute/cpu/measuring/error_curve.h"
#include "compute/cpu/measuring/error_passes.h"
#include "compute/cpu/measuring/product_counter.h"
#include "compute/cpu/product/product.h"
#include "compute/cpu/source_pass.h"
#include "compute/cpu/tile_sums.h"

#include <fstream>

namespace spamm {
namespace {

using cpu::TileMatrix;

class CpuWorkloadCounter final : public WorkloadCounter {
public:
    explicit CpuWorkloadCounter(NormMaps maps) : m_maps(std::move(maps)), m_counter(m_maps.a->norms, m_maps.b->norms) {}

    WorkloadMaps count(double threshold, CutMaps wanted, const Progress& progress) const override
    {
        return m_counter.count(threshold, wanted, progress);
    }

private:
    NormMaps m_maps;
    cpu::ProductCounter m_counter;
};

class CpuBaselines final : public Baselines {
public:
    std::string denseLibrary() const override { return cpu::openBlasName(); }

    std::unique_ptr<DenseProduct> dense(const DeviceMatrix& a, const DeviceMatrix& b,
                                        const Progress& progress) const override
    {
        return cpu::makeOpenBlasProduct(TileMatrix::from(a), TileMatrix::from(b), progress);
    }

    std::unique_ptr<DenseProduct> denseSquare(const DeviceMatrix& a, const Progress& progress) const override
    {
        return cpu::makeOpenBlasSquare(TileMatrix::from(a), progress);
    }

    std::unique_ptr<DenseProduct> ownDense(const DeviceMatrix& a, const DeviceMatrix& b, bool isSymmetric,
                                           const Progress& progress) const override
    {
        return cpu::makeOwnDenseProduct(TileMatrix::from(a), TileMatrix::from(b), isSymmetric, progress);
    }

    std::unique_ptr<SparseMultiplier> sparse() const override { return cpu::makeEigenMultiplier(); }

    std::string eigensolver() const override { return "LAPACK in " + cpu::openBlasName(); }

    std::optional<double> eigensolverSeconds(const DeviceMatrix& matrix, const DeviceMatrix* metric) const override
    {
        return cpu::lapackSeconds(TileMatrix::from(matrix), metric ? &TileMatrix::from(*metric) : nullptr);
    }
};

class CpuDevice final : public Device {
public:
    BackendChoice kind() const override { return BackendChoice::Cpu; }

    std::string name() const override
    {
        std::ifstream info("/proc/cpuinfo");
        for (std::string line; std::getline(info, line);) {
            if (const auto colon = line.find(": "); line.starts_with("model name") && colon != std::string::npos) {
                return line.substr(colon + 2);
            }
        }
        return "CPU";
    }

    Storage storage(TileSize tile) const override { return {tile, availableHostBytes(), "host"}; }

    MemoryTally& memory() const override { return cpu::hostMemory(); }

    std::vector<Precision> mixedArithmetics(TileSize /*tile*/) const override
    {
        return {Precision::Fp64, Precision::Fp32};
    }

    NormMap normMap(const MatrixSource& source, TileSize tile, Precision precision,
                    const Progress& progress) const override
    {
        return cpu::normMapOf(source, tile, ofEntries(precision), progress);
    }

    std::unique_ptr<WorkloadCounter> workloadCounter(const NormMaps& maps) const override
    {
        return std::make_unique<CpuWorkloadCounter>(maps);
    }

    std::unique_ptr<DeviceMatrix> load(const MatrixSource& source, const NormMap& map, TileSize tile,
                                       Precision precision, const Progress& progress) const override
    {
        return cpu::loadTiles(source, map, tile, ofEntries(precision), progress);
    }

    void multiply(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options, Product& result,
                  const Progress& progress) const override
    {
        cpu::multiplyValid(TileMatrix::from(a), TileMatrix::from(b), options, cpu::Given::All, result, progress);
    }

    void combine(const Combination& combination, Product& result, const Progress& progress) const override
    {
        cpu::combineTiles(combination, result, progress);
    }

    /// Where the sum only mirrors the product, each tile is stored twice while it is in the cache.
    void multiplyAdd(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options,
                     Combination combination, Product& work, Product& result, const Progress& progress) const override
    {
        const bool isPlain = combination.first.factor == 1.0 && combination.second.matrix == nullptr &&
                             combination.identity == 0.0 &&
                             resultBytes(combination.precision) == resultBytes(a.layout().precision);
        const bool isInPlace = result.matrix.get() == &a || result.matrix.get() == &b;
        if (!options.upperTriangle || !isPlain || options.rows || isInPlace) {
            Device::multiplyAdd(a, b, options, combination, work, result, progress);
            return;
        }
        ProductOptions dropping = options;
        dropping.drop = std::max(options.drop, combination.drop);
        cpu::multiplyValid(TileMatrix::from(a), TileMatrix::from(b), dropping, cpu::Given::UpperTriangle, result,
                           progress);
        result.figures.trace = cpu::traceOf(TileMatrix::from(*result.matrix));
    }

    double innerProduct(const DeviceMatrix& a, const DeviceMatrix& b, const Progress& progress) const override
    {
        return cpu::innerProductOf(TileMatrix::from(a), TileMatrix::from(b), progress);
    }

    std::vector<double> skippingErrors(const DeviceMatrix& a, const DeviceMatrix& b, std::span<const double> thresholds,
                                       const Progress& progress) const override
    {
        return cpu::skippingErrorsOf(TileMatrix::from(a), TileMatrix::from(b), thresholds, progress);
    }

    ErrorSums compare(const DeviceMatrix& approx, const DeviceMatrix& exact, const Block& region,
                      std::span<RowCells<double>> tileErrors, const Progress& progress) const override
    {
        return cpu::compareTiles(TileMatrix::from(approx), TileMatrix::from(exact), region, tileErrors, progress);
    }

    std::unique_ptr<DeviceVectors> vectors(Index rows) const override { return cpu::makeHostVectors(rows); }

    const Baselines& baselines() const override { return m_baselines; }

private:
    CpuBaselines m_baselines;
};

} // namespace

DevicePtr makeCpuDevice()
{
    return std::make_shared<const CpuDevice>();
}

} // namespace spamm
