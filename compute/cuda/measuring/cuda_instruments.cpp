#include "compute/cuda/measuring/cuda_instruments.h"

#include "compute/cuda/baselines/cuda_baselines.h"
#include "compute/cuda/measuring/cuda_workload.h"
#include "compute/cuda/measuring/exact_comparison.h"
#include "compute/cuda/mixed/mixed_matrix.h"
#include "compute/cuda/product/cuda_product.h"

namespace spamm::cuda {
namespace {

class CudaInstruments final : public Instruments {
public:
    CudaInstruments(int device, const Capabilities& capabilities)
        : m_device(device), m_capabilities(capabilities), m_baselines(device)
    {
    }

    std::unique_ptr<WorkloadCounter> workloadCounter(const NormMaps& maps) const override
    {
        return makeWorkloadCounter(maps, m_device);
    }

    std::vector<double> skippingErrors(const DeviceMatrix& a, const DeviceMatrix& b, std::span<const double> thresholds,
                                       const Progress& progress) const override
    {
        return skippingErrorsOf(*unpackedIfMixed(a), *unpackedIfMixed(b), thresholds, m_capabilities, progress);
    }

    ErrorSums compare(const DeviceMatrix& approx, const DeviceMatrix& exact, const Block& region,
                      std::span<RowCells<double>> tileErrors, const Progress& progress) const override
    {
        progress.throwIfStopped();
        if (const mixed::MixedMatrix* tiles = mixed::asMixed(&approx)) {
            const Interval patchRows{region.row / patchEdge, ceilDiv(region.rows, patchEdge)};
            return compareWithExact(*tiles->unpacked(patchRows), *unpackedIfMixed(exact), region, tileErrors);
        }
        return compareWithExact(*unpackedIfMixed(approx), *unpackedIfMixed(exact), region, tileErrors);
    }

    const Baselines& baselines() const override { return m_baselines; }

private:
    int m_device;
    Capabilities m_capabilities;
    CudaBaselines m_baselines;
};

} // namespace

std::unique_ptr<Instruments> makeInstruments(int device, const Capabilities& capabilities)
{
    return std::make_unique<CudaInstruments>(device, capabilities);
}

} // namespace spamm::cuda
