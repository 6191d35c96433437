#include "compute/cpu/measuring/cpu_instruments.h"

#include "compute/cpu/baselines/eigen_multiplier.h"
#include "compute/cpu/baselines/open_blas.h"
#include "compute/cpu/baselines/open_blas_library.h"
#include "compute/cpu/baselines/own_dense_product.h"
#include "compute/cpu/measuring/error_curve.h"
#include "compute/cpu/measuring/error_passes.h"
#include "compute/cpu/measuring/product_counter.h"

namespace spamm::cpu {
namespace {

class CpuWorkloadCounter final : public WorkloadCounter {
public:
    explicit CpuWorkloadCounter(NormMaps maps) : m_maps(std::move(maps)), m_counter(m_maps.a->norms, m_maps.b->norms) {}

    WorkloadMaps count(double threshold, CutMaps wanted, const Progress& progress) const override
    {
        return m_counter.count(threshold, wanted, progress);
    }

private:
    NormMaps m_maps;
    ProductCounter m_counter;
};

class CpuBaselines final : public Baselines {
public:
    std::string denseLibrary() const override { return openBlasName(); }

    std::unique_ptr<DenseProduct> dense(const DeviceMatrix& a, const DeviceMatrix& b,
                                        const Progress& progress) const override
    {
        return makeOpenBlasProduct(TileMatrix::from(a), TileMatrix::from(b), progress);
    }

    std::unique_ptr<DenseProduct> denseSquare(const DeviceMatrix& a, const Progress& progress) const override
    {
        return makeOpenBlasSquare(TileMatrix::from(a), progress);
    }

    std::unique_ptr<DenseProduct> ownDense(const DeviceMatrix& a, const DeviceMatrix& b, bool isSymmetric,
                                           const Progress& progress) const override
    {
        return makeOwnDenseProduct(TileMatrix::from(a), TileMatrix::from(b), isSymmetric, progress);
    }

    std::unique_ptr<SparseMultiplier> sparse() const override { return makeEigenMultiplier(); }

    std::string eigensolver() const override { return "LAPACK in " + openBlasName(); }
};

class CpuInstruments final : public Instruments {
public:
    std::unique_ptr<WorkloadCounter> workloadCounter(const NormMaps& maps) const override
    {
        return std::make_unique<CpuWorkloadCounter>(maps);
    }

    std::vector<double> skippingErrors(const DeviceMatrix& a, const DeviceMatrix& b, std::span<const double> thresholds,
                                       const Progress& progress) const override
    {
        return skippingErrorsOf(TileMatrix::from(a), TileMatrix::from(b), thresholds, progress);
    }

    ErrorSums compare(const DeviceMatrix& approx, const DeviceMatrix& exact, const Block& region,
                      std::span<RowCells<double>> tileErrors, const Progress& progress) const override
    {
        return compareTiles(TileMatrix::from(approx), TileMatrix::from(exact), region, tileErrors, progress);
    }

    const Baselines& baselines() const override { return m_baselines; }

private:
    CpuBaselines m_baselines;
};

} // namespace

const Instruments& instruments()
{
    static const CpuInstruments shared;
    return shared;
}

} // namespace spamm::cpu
