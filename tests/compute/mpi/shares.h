#pragma once

#include "compute/cpu/cpu_device.h"
#include "compute/mpi/spread_device.h"
#include "compute/sources/sparse_source.h"
#include "tests/support/matrices.h"

namespace spamm::test {

/// Rows are dealt one by one in turn, so nearly all must move.
inline SourcePtr shareOf(Matrix matrix, const mpi::Ranks& ranks)
{
    for (Index row = 0; row < matrix.rows(); ++row) {
        if (row % ranks.size() != ranks.rank()) {
            std::ranges::fill(matrix.row(row), 0.0);
        }
    }
    return sparseSourceOf(matrix);
}

inline DeviceResult loadedOn(const Device& device, const SourcePtr& source, TileSize tile, Precision precision)
{
    return device.loadWhole(*source, tile, precision, [](const NormMap&) {}, {});
}

/// All entries, on every rank.
inline Matrix wholeOf(const DeviceMatrix& matrix)
{
    SparseGrid<double> all = sparseOf(Matrix(matrix.layout().rows, matrix.layout().cols, 1.0));
    matrix.readInto(all, {}, {});
    return gridOf(all);
}

} // namespace spamm::test
