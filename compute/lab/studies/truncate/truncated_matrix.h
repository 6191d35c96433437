#pragma once

#include "compute/device/baselines.h"
#include "compute/device/problem.h"

#include <vector>

namespace spamm {

/// Of a matrix's non-zero entries.
struct EntryCounts {
    Index kept = 0;
    Index dropped = 0; ///< With those that the precision rounds to zero.

    bool operator==(const EntryCounts&) const = default;
};

/// What is left of a matrix without its entries of magnitude below δ. Counting holds no entries, so it works even
/// where they would not fit.
class TruncatedMatrix {
public:
    TruncatedMatrix(SourcePtr source, double delta, Precision precision, const Progress& progress);

    const EntryCounts& counts() const { return m_counts; }

    /// The multiply-adds of the sparse product with `right`.
    Index workWith(const TruncatedMatrix& right) const;

    /// The kept entries, rounded. Throws MemoryError.
    CsrMatrix compressed(const Progress& progress) const;

private:
    SourcePtr m_source;
    double m_smallestKept;
    Precision m_precision;
    EntryCounts m_counts;
    std::vector<Index> m_keptInRows;
    std::vector<Index> m_keptInColumns;
};

/// Up to `count` descending δ that keep logarithmically spaced numbers of entries: from about a diagonal's worth to
/// all, or to as many as a sparse library multiplies in seconds.
std::vector<double> spacedDeltas(const Problem& problem, Index count, const Progress& progress);

} // namespace spamm
