#pragma once

#include "compute/device/device_matrix.h"

#include <cstddef>
#include <vector>

namespace spamm {

/// Where each tile of a matrix in fp32 or fp64 lies. It is a row-major array on the host, padded with zeros, unless the
/// device has a TileCarrier for it.
struct TileTable {
    MatrixLayout layout;
    SparseGrid<double> norms;
    std::vector<const std::byte*> entries; ///< For each cell of the norms.
    std::shared_ptr<const void> owner;     ///< Of those. Null where they lie in a matrix, which must then outlive this.
};

/// By reading the matrix, which any device can do.
TileTable copiedTiles(const DeviceMatrix& matrix);

/// For a device to load.
SourcePtr sourceOfTiles(TileTable tiles);

} // namespace spamm
