#pragma once

#include "compute/device/device.h"

#include <mutex>

namespace spamm {

/// A matrix that stays on its device. Reading it leaves it there, and that device reads it in place.
class ResidentSource final : public MatrixSource {
public:
    /// `precision` is that of its entries, or Mixed for a matrix that was loaded or computed so.
    ResidentSource(std::string name, DevicePtr device, DeviceResult tiles, Precision precision);
    ~ResidentSource() override { m_device->retire(std::move(m_tiles.matrix)); }

    ResidentSource(const ResidentSource&) = delete;
    ResidentSource& operator=(const ResidentSource&) = delete;

    const DevicePtr& device() const { return m_device; }
    const DeviceMatrix& tiles() const { return *m_tiles.matrix; }
    const ResultFigures& figures() const { return m_tiles.figures; }
    Precision precision() const { return m_precision; }

    void read(const Block& block, double* out, Index stride) const override { tiles().read(block, out, stride); }
    std::vector<Interval> occupiedTiles(Index tileRow, TileSize tile, Precision precision) const override;
    bool isSparse() const override { return true; }
    std::optional<int> gpu() const override { return m_device->gpu(); }

    SparseGrid<double> nonzeros(double least, const Progress& progress) const override
    {
        return tiles().nonzeros(least, progress);
    }

    Index countNonzeros() const override;

private:
    DevicePtr m_device;
    DeviceResult m_tiles;
    Precision m_precision;

    mutable std::mutex m_mutex;
    mutable std::optional<SparseGrid<double>> m_norms; ///< Fetched when they are first needed.
};

} // namespace spamm
