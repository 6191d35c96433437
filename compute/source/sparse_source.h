#pragma once

#include "compute/core/progress.h"
#include "compute/source/matrix_source.h"

#include <cstdint>
#include <span>
#include <vector>

namespace spamm {

struct SparseEntry {
    std::int32_t row = 0;
    std::int32_t col = 0;
    double value = 0.0;
};

enum class Symmetry { General, Symmetric, Skew };

/// Compressed rows: memory grows with the non-zero entries and the rows, never with rows × columns.
class SparseSource final : public MatrixSource {
public:
    /// The non-zero entries of a row, in order of their columns.
    struct Row {
        std::span<const std::int32_t> cols;
        std::span<const double> values;
    };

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

    Index nonzeros() const { return std::ssize(m_values); }
    Row row(Index index) const;

private:
    /// The part of a row that lies in the block's columns.
    Row rowWithin(Index index, const Block& block) const;

    void compress(std::span<const SparseEntry> entries, Symmetry symmetry, const Progress& progress);
    void sortRows(const Progress& progress);
    void sumRepeats();
    std::vector<SparseEntry> withMissingMirrors(Symmetry symmetry) const;
    void indexBands(const Progress& progress);

    std::vector<Index> m_rowStarts;
    std::vector<std::int32_t> m_columns;
    std::vector<double> m_values;

    /// For each band of rows, which bands of columns hold an entry, ascending. Rules out most blocks in one search.
    std::vector<std::vector<std::int32_t>> m_occupiedBands;
};

} // namespace spamm
