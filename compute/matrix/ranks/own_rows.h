#pragma once

#include "compute/matrix/matrix.h"
#include "compute/mpi/ranks.h"

namespace spamm::engine {

/// The rows that a caller holds on this rank. Its matrices have just those, in that order, and all columns. All ranks
/// make each call together.
class OwnRows {
public:
    /// Throws InputError unless the ranks have each row from `base` on exactly once.
    OwnRows(mpi::RanksPtr ranks, std::vector<Index> indices, int base);

    /// Counted from 0.
    std::span<const Index> indices() const { return m_indices; }
    Index count() const { return std::ssize(m_indices); }

    /// The rank's share of the whole matrix, which is complex if any rank's is. None if no rank gives a matrix, which
    /// one without rows need never do. Throws InputError, with the name, for a wrong shape.
    std::optional<Matrix> spread(const std::optional<Matrix>& given, const std::string& name,
                                 const Progress& progress) const;

    Matrix identity(const Progress& progress) const;

    /// The own rows of a result, on the host. With a pattern, which is spread, they have only its places.
    Matrix collected(const Matrix& result, const std::optional<Matrix>& pattern, const Progress& progress) const;

private:
    mpi::RanksPtr m_ranks;
    std::vector<Index> m_indices;
    std::vector<std::int32_t> m_holderOf; ///< For each row, its rank.
};

} // namespace spamm::engine
