#pragma once

#include "compute/core/progress.h"
#include "compute/core/sparse_grid.h"
#include "compute/sources/matrix_source.h"

#include <vector>

// Where matrices and their products have tiles, found without reading any entries.
namespace spamm {

/// Tiles in any order, and with repeats, as MatrixSource::occupiedTiles() returns them.
std::vector<Interval> runsOfTiles(std::vector<Index> tiles);

/// The number of MatrixSource::occupiedTiles() in each tile row.
std::vector<Index> occupiedInRows(const MatrixSource& source, TileSize tile, Precision precision);

/// A map with a cell for each occupied tile, all of them `fill`. Throws MemoryError if it does not fit.
SparseGrid<double> occupiedMap(const MatrixSource& source, TileSize tile, Precision precision, double fill);

/// The largest value in each square of factor × factor cells.
SparseGrid<double> pooled(const SparseGrid<double>& map, Index factor);

/// For each row i, the number of columns j that have a valid product a[i,l]·b[l,j].
std::vector<Index> productCellsInRows(const SparseGrid<double>& a, const SparseGrid<double>& b, double threshold,
                                      const Progress& progress);

/// As MatrixSource::occupiedTiles(), for a matrix with so many columns whose map has tiles of another size.
std::vector<Interval> tilesUnder(const SparseGrid<double>& norms, TileSize ofMap, Index cols, Index tileRow,
                                 TileSize tile);

} // namespace spamm
