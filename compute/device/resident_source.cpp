#include "compute/device/resident_source.h"

#include "compute/sources/tile_pattern.h"

#include <numeric>

namespace spamm {

ResidentSource::ResidentSource(std::string name, DevicePtr device, DeviceResult tiles, Precision precision)
    : MatrixSource(std::move(name), tiles.matrix->layout().rows, tiles.matrix->layout().cols),
      m_device(std::move(device)),
      m_tiles(std::move(tiles)),
      m_precision(precision)
{
}

Index ResidentSource::countNonzeros() const
{
    const std::vector<Index> counts = tiles().countsIn(MagnitudeBins(1.0));
    return std::reduce(counts.begin(), counts.end());
}

std::vector<Interval> ResidentSource::occupiedTiles(Index tileRow, TileSize tile, Precision /*precision*/) const
{
    std::unique_lock lock(m_mutex);
    const SparseGrid<double>& norms = m_norms ? *m_norms : m_norms.emplace(tiles().fetchNorms());
    lock.unlock();

    return tilesUnder(norms, tiles().layout().tile, cols(), tileRow, tile);
}

} // namespace spamm
