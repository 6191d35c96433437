#pragma once

#include "compute/cuda/kernels/transfer/entries.h"
#include "compute/device/device_matrix.h"

#include <vector>

namespace spamm::cuda {

/// The records of a matrix that is loaded, on the host. Records and slots both go row by row.
class PatchIndex {
public:
    /// `blocks` has a cell for each stored block of this size, which is a quarter or a patch.
    PatchIndex(const SparseGrid<double>& blocks, TileSize block);

    std::span<const PatchRow> rows() const { return m_rows; }
    std::span<const PatchRecord> patches() const { return m_patches; }
    std::span<const QuarterPlace> places() const { return m_places; } ///< By slot.

    /// The slots of some records.
    Interval slotsOf(const Interval& records) const;

    /// Lays out a map's norms as MatrixView has them, and gives each record its largest.
    std::vector<double> takeNorms(const SparseGrid<double>& norms, TileSize tile);

private:
    void addPatch(Index row, Index col, unsigned quarters);

    std::vector<PatchRow> m_rows;
    std::vector<PatchRecord> m_patches;
    std::vector<Index> m_firstSlots{0}; ///< Of each record, and the end of the last.
    std::vector<QuarterPlace> m_places;
};

/// The map of norms that are laid out as MatrixView has them.
SparseGrid<double> normMapOf(const MatrixLayout& layout, std::span<const PatchRow> rows,
                             std::span<const PatchRecord> patches, std::span<const double> norms);

} // namespace spamm::cuda
