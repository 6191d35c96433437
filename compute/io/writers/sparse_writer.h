#pragma once

#include "compute/core/progress.h"
#include "compute/io/streams/zip_writer.h"
#include "compute/sources/matrix_source.h"

#include <filesystem>
#include <vector>

namespace spamm {

/// Streams the non-zero entries of any source into a file, for the cost of its occupied tiles.
class SparseWriter {
public:
    /// Counts the entries, since both formats declare them first. The matrix outlives this. A complex one is
    /// given as the stored rows of its pairs.
    SparseWriter(std::filesystem::path path, const MatrixSource& matrix, bool isComplex, Progress progress);

    Index count() const { return m_starts.back() / width(); }

    /// As scipy.sparse.save_npz writes a CSR array of float64 or complex128 without compression.
    void writeNpz() const;

    /// The three arrays of that, whose names start with the prefix. They are good while this lives.
    std::vector<ZipMember> csrArrays(const std::string& prefix) const;

    /// Matrix Market.
    void writeCoordinates() const;

private:
    Index width() const { return m_isComplex ? 2 : 1; }

    std::filesystem::path m_path;
    const MatrixSource& m_matrix;
    bool m_isComplex;
    Progress m_progress;
    std::vector<Index> m_starts; ///< The number of values before each row, and after the last.
};

} // namespace spamm
