#pragma once

#include "compute/core/index.h"

namespace spamm {

/// How the entries of im2col(X) lie in the NCHW tensor X. Its rows are in (channel, y, x) order of the filter, and its
/// columns in (image, y, x) order of the output.
struct ConvGeometry {
    Index images = 1;
    Index channels = 1;
    Index height = 1;
    Index width = 1;
    Index filterHeight = 1;
    Index filterWidth = 1;
    Index stride = 1;
    Index pad = 0;

    SPAMM_HOST_DEVICE Index outHeight() const { return (height + 2 * pad - filterHeight) / stride + 1; }
    SPAMM_HOST_DEVICE Index outWidth() const { return (width + 2 * pad - filterWidth) / stride + 1; }

    SPAMM_HOST_DEVICE Index rows() const { return channels * filterHeight * filterWidth; }
    SPAMM_HOST_DEVICE Index cols() const { return images * outHeight() * outWidth(); }

    /// A row or a column as a shift within X. The divisions are here, so that a loop can do them once for each.
    struct Shift {
        Index plane = 0; ///< Counted over images and channels.
        Index y = 0;
        Index x = 0;
    };

    SPAMM_HOST_DEVICE Shift shiftOfRow(Index row) const
    {
        return {row / (filterHeight * filterWidth), row / filterWidth % filterHeight - pad, row % filterWidth - pad};
    }

    SPAMM_HOST_DEVICE Shift shiftOfColumn(Index col) const
    {
        const Index line = col / outWidth();
        return {line / outHeight() * channels, line % outHeight() * stride, col % outWidth() * stride};
    }

    /// The index in X of an entry, or −1 where it is padding, and so zero.
    SPAMM_HOST_DEVICE Index inputIndex(const Shift& ofRow, const Shift& ofColumn) const
    {
        const Index y = ofRow.y + ofColumn.y;
        const Index x = ofRow.x + ofColumn.x;
        const bool inside = y >= 0 && y < height && x >= 0 && x < width;
        return inside ? ((ofRow.plane + ofColumn.plane) * height + y) * width + x : -1;
    }
};

} // namespace spamm
