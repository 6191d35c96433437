#pragma once

#include "compute/core/progress.h"
#include "compute/sources/matrix_source.h"

#include <filesystem>
#include <vector>

namespace spamm {

/// Streams the non-zero entries of any source into a file, for the cost of its occupied tiles.
class SparseWriter {
public:
    /// Counts the entries, since both formats declare them first. The matrix outlives this.
    SparseWriter(std::filesystem::path path, const MatrixSource& matrix, Progress progress);

    Index count() const { return m_starts.back(); }

    /// As scipy.sparse.save_npz writes a CSR array of float64 without compression.
    void writeNpz() const;

    /// Matrix Market.
    void writeCoordinates() const;

private:
    std::filesystem::path m_path;
    const MatrixSource& m_matrix;
    Progress m_progress;
    std::vector<Index> m_starts; ///< The number of entries before each row, and after the last.
};

} // namespace spamm
