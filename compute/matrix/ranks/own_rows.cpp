#include "compute/matrix/ranks/own_rows.h"

#include "compute/mpi/row_exchange.h"
#include "compute/sources/nonzero_rows.h"

#include <fmt/format.h>

namespace spamm::engine {

OwnRows::OwnRows(mpi::RanksPtr ranks, std::vector<Index> indices, int base)
    : m_ranks(std::move(ranks)), m_indices(std::move(indices))
{
    std::ranges::transform(m_indices, m_indices.begin(), [=](Index index) { return index - base; });
    const std::vector<Index> counts = m_ranks->gathered(count());
    const std::vector<Index> all = m_ranks->joined<Index>(m_indices);
    if (all.empty()) {
        throw InputError("no rank has any row");
    }
    m_holderOf.assign(all.size(), -1);
    for (std::int32_t rank = 0, first = 0; rank < m_ranks->size(); first += static_cast<std::int32_t>(counts[rank++])) {
        for (const Index row : std::span(all).subspan(first, counts[rank])) {
            if (row < 0 || row >= std::ssize(all)) {
                throw InputError(fmt::format("rank {} has row {}, but the ranks have {} rows in all, counted from {}",
                                             rank, row + base, all.size(), base));
            }
            if (const std::int32_t other = std::exchange(m_holderOf[row], rank); other >= 0) {
                throw InputError(
                    fmt::format("row {} is given twice: by rank {} and by rank {}", row + base, other, rank));
            }
        }
    }
}

std::optional<Matrix> OwnRows::spread(const std::optional<Matrix>& given, const std::string& name,
                                      const Progress& progress) const
{
    if (!m_ranks->any(given.has_value())) {
        return std::nullopt;
    }
    const Index size = std::ssize(m_holderOf);
    if (given ? given->rows() != count() || given->cols() != size : count() > 0) {
        throw InputError(
            fmt::format("{} must be {}×{}, with this rank's rows and a column for each row of all ranks, but it is {}",
                        name, count(), size, given ? fmt::format("{}×{}", given->rows(), given->cols()) : "missing"));
    }
    const bool isComplex = m_ranks->any(given && given->isComplex());
    const Index copies = isComplex ? 2 : 1;
    std::vector<SparseRow> rows(copies * size);
    std::shared_ptr<const SparseSource> own;
    if (given && count() > 0) {
        const Matrix onHost = given->onHost(progress);
        own = mpi::storedRows((isComplex ? onHost.realForm(progress) : onHost).entries(), progress);
        for (Index row = 0; row < own->rows(); ++row) {
            rows[m_indices[row / copies] * copies + row % copies] = own->entries().row(row);
        }
    }
    const Matrix share(std::make_shared<const SparseSource>(name, gridOfRows(name, rows, copies * size), progress));
    return isComplex ? share.ofRealForm() : share;
}

Matrix OwnRows::identity(const Progress& progress) const
{
    std::vector<double> diagonal(m_holderOf.size());
    for (const Index row : m_indices) {
        diagonal[row] = 1.0;
    }
    SparseGrid<double> share = diagonalGrid(diagonal);
    share.eraseZeros();
    return Matrix(std::make_shared<const SparseSource>("I", std::move(share), progress));
}

Matrix OwnRows::collected(const Matrix& result, const std::optional<Matrix>& pattern, const Progress& progress) const
{
    const Index copies = result.isComplex() ? 2 : 1;
    const auto share = mpi::routed(
        *m_ranks, result.onHost(pattern, progress).workingForm().entries(),
        [&](Index row) { return m_holderOf[row / copies]; }, progress);
    std::vector<SparseRow> rows(copies * count());
    for (Index row = 0; row < std::ssize(rows); ++row) {
        rows[row] = share->entries().row(m_indices[row / copies] * copies + row % copies);
    }
    const Matrix own(
        std::make_shared<const PatternSource>(result.name(), gridOfRows(result.name(), rows, share->cols()), progress));
    return result.isComplex() ? own.ofRealForm() : own;
}

} // namespace spamm::engine
