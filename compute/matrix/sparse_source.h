#pragma once

#include "compute/core/progress.h"
#include "compute/matrix/compressed_rows.h"
#include "compute/matrix/matrix_source.h"

#include <cstdint>
#include <span>
#include <vector>

namespace spamm {

/// Memory grows with the non-zero entries and the rows, never with rows × columns.
class SparseSource final : public MatrixSource {
public:
    /// The entries lie within the matrix, in any order, and those at one position are summed. With a symmetry, each
    /// stands for its mirror image too, unless that is given as well. Throws InputError if the two then disagree, or
    /// if a sum overflows.
    SparseSource(std::string name, Index rows, Index cols, std::span<const SparseEntry> entries,
                 Symmetry symmetry = Symmetry::General, const Progress& progress = {});

    /// The peak, with the list of entries.
    static double bytesToBuild(Index entries, Symmetry symmetry);

    void read(const Block& block, double* out, Index stride) const override;

    /// Exact.
    bool isKnownZero(const Block& block) const override;

    const CompressedRows& entries() const { return m_entries; }

private:
    void indexBands(const Progress& progress);

    CompressedRows m_entries;

    /// For each band of rows, which bands of columns hold an entry, ascending. Rules out most blocks in one search.
    std::vector<std::vector<std::int32_t>> m_occupiedBands;
};

} // namespace spamm
