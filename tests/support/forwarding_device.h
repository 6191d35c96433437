#pragma once

#include "compute/cpu/cpu_device.h"

namespace spamm::test {

/// The CPU behind a device of which a test overrides a part.
// NOLINTNEXTLINE(misc-multiple-inheritance): all are interfaces, though with a default or two
class ForwardingDevice : public Device, public Instruments, public Baselines {
public:
    BackendChoice kind() const override { return m_cpu->kind(); }
    std::string name() const override { return m_cpu->name(); }
    Storage storage(TileSize tile) const override { return m_cpu->storage(tile); }
    MemoryTally& memory() const override { return m_cpu->memory(); }
    std::vector<Precision> mixedArithmetics(TileSize tile) const override { return m_cpu->mixedArithmetics(tile); }
    std::unique_ptr<DeviceVectors> vectors(Index rows) const override { return m_cpu->vectors(rows); }

    NormMap normMap(const MatrixSource& source, TileSize tile, Precision precision,
                    const Progress& progress) const override
    {
        return m_cpu->normMap(source, tile, precision, progress);
    }

    std::unique_ptr<WorkloadCounter> workloadCounter(const NormMaps& maps) const override
    {
        return m_cpu->instruments().workloadCounter(maps);
    }

    std::unique_ptr<DeviceMatrix> load(const MatrixSource& source, const NormMap& map, TileSize tile,
                                       Precision precision, const Progress& progress) const override
    {
        return m_cpu->load(source, map, tile, precision, progress);
    }

    void multiply(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options, DeviceResult& result,
                  const Progress& progress) const override
    {
        m_cpu->multiply(a, b, options, result, progress);
    }

    void combine(const Combination& combination, DeviceResult& result, const Progress& progress) const override
    {
        m_cpu->combine(combination, result, progress);
    }

    double innerProduct(const DeviceMatrix& a, const DeviceMatrix& b, const Progress& progress) const override
    {
        return m_cpu->innerProduct(a, b, progress);
    }

    std::vector<double> skippingErrors(const DeviceMatrix& a, const DeviceMatrix& b, std::span<const double> thresholds,
                                       const Progress& progress) const override
    {
        return m_cpu->instruments().skippingErrors(a, b, thresholds, progress);
    }

    ErrorSums compare(const DeviceMatrix& approx, const DeviceMatrix& exact, const Block& region,
                      std::span<RowCells<double>> tileErrors, const Progress& progress) const override
    {
        return m_cpu->instruments().compare(approx, exact, region, tileErrors, progress);
    }

    const Instruments& instruments() const override { return *this; }
    const Baselines& baselines() const override { return *this; }
    std::string denseLibrary() const override { return m_cpu->instruments().baselines().denseLibrary(); }
    std::unique_ptr<SparseMultiplier> sparse() const override { return m_cpu->instruments().baselines().sparse(); }
    std::string eigensolver() const override { return m_cpu->instruments().baselines().eigensolver(); }

    std::unique_ptr<DenseProduct> dense(const DeviceMatrix& a, const DeviceMatrix& b,
                                        const Progress& progress) const override
    {
        return m_cpu->instruments().baselines().dense(a, b, progress);
    }

    std::unique_ptr<DenseProduct> denseSquare(const DeviceMatrix& a, const Progress& progress) const override
    {
        return m_cpu->instruments().baselines().denseSquare(a, progress);
    }

    Eigenvectors diagonalise(const DeviceMatrix& matrix, const DeviceMatrix* metric) const override
    {
        return m_cpu->diagonalise(matrix, metric);
    }

    Rates rates() const override { return m_cpu->rates(); }

private:
    DevicePtr m_cpu = makeCpuDevice();
};

} // namespace spamm::test
