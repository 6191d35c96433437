#include "compute/mpi/row_exchange.h"

#include "compute/sources/nonzero_rows.h"

namespace spamm::mpi {
namespace {

struct RowHead {
    std::int32_t row = 0;
    std::int32_t length = 0;
};

/// What rank 0 sees of the matrix. It holds one window of rows, and asks all ranks for the next.
class ServedRows final : public MatrixSource {
public:
    ServedRows(Ranks& ranks, const SparseSource& share, Index rowsOfWindow)
        : MatrixSource(share.name(), share.rows(), share.cols()),
          m_ranks(ranks),
          m_share(share),
          m_rowsOfWindow(rowsOfWindow)
    {
    }

    /// On every rank, with the rows that rank 0 wants. False where it wants none.
    bool serve(const Interval& wanted = {}) const
    {
        m_window = m_ranks.gathered(wanted).front();
        m_rows = {};
        m_rows = exchangedRows(m_ranks, m_share.entries(), m_window, [](Index) { return 0; });
        return m_window.count > 0;
    }

    bool visitStoredRows(const Interval& wanted, const RowVisitor& visit) const override
    {
        for (Index row = wanted.first; row < wanted.end(); ++row) {
            if (!m_window.contains(row)) {
                serve({row, std::min(m_rowsOfWindow, rows() - row)});
            }
            visit(row, m_rows.row(row - m_window.first));
        }
        return true;
    }

    void read(const Block& block, double* out, Index stride) const override
    {
        visitStoredRows({block.row, block.rows}, [&](Index row, const SparseRow& entries) {
            double* line = out + (row - block.row) * stride;
            std::fill_n(line, block.cols, 0.0);
            const SparseRow within = entries.within(block.col, block.cols);
            for (Index at = 0; at < within.size(); ++at) {
                line[within.cols[at] - block.col] = within.values[at];
            }
        });
    }

    bool isSparse() const override { return true; }

private:
    Ranks& m_ranks;
    const SparseSource& m_share;
    Index m_rowsOfWindow;
    mutable Interval m_window;
    mutable SparseGrid<double> m_rows;
};

} // namespace

std::shared_ptr<const SparseSource> storedRows(const SourcePtr& source, const Progress& progress)
{
    const auto stored = std::dynamic_pointer_cast<const SparseSource>(source);
    return stored ? stored
                  : std::make_shared<const SparseSource>(source->name(), source->nonzeros(0.0, progress), progress);
}

SparseGrid<double> exchangedRows(Ranks& ranks, const CsrView& share, const Interval& rows, const OwnerOfRow& ownerOf)
{
    std::vector<SparseRow> found(rows.count);
    std::vector<std::vector<RowHead>> heads(ranks.size());
    std::vector<std::vector<std::int32_t>> columns(ranks.size());
    std::vector<std::vector<double>> values(ranks.size());
    for (Index row = rows.first; row < rows.end(); ++row) {
        const SparseRow entries = share.row(row);
        if (const int owner = entries.size() > 0 ? ownerOf(row) : ranks.rank(); owner == ranks.rank()) {
            found[row - rows.first] = entries;
        } else {
            heads[owner].push_back({static_cast<std::int32_t>(row), static_cast<std::int32_t>(entries.size())});
            columns[owner].insert(columns[owner].end(), entries.cols.begin(), entries.cols.end());
            values[owner].insert(values[owner].end(), entries.values.begin(), entries.values.end());
        }
    }
    heads = ranks.exchanged(heads);
    columns = ranks.exchanged(columns);
    values = ranks.exchanged(values);
    for (int from = 0; from < ranks.size(); ++from) {
        for (Index first = 0; const auto [row, length] : heads[from]) {
            found[row - rows.first] = {std::span(columns[from]).subspan(first, length),
                                       std::span(values[from]).subspan(first, length)};
            first += length;
        }
    }
    return gridOfRows("this rank's rows", found, share.cols);
}

std::shared_ptr<const SparseSource> routed(Ranks& ranks, const SourcePtr& share, const OwnerOfRow& ownerOf,
                                           const Progress& progress)
{
    auto stored = storedRows(share, progress);
    const CsrView& entries = stored->entries();
    bool strays = false;
    for (Index row = 0; row < entries.rows() && !strays; ++row) {
        strays = entries.lengthOf(row) > 0 && ownerOf(row) != ranks.rank();
    }
    if (!ranks.any(strays)) {
        return stored;
    }
    return std::make_shared<const SparseSource>(share->name(),
                                                exchangedRows(ranks, entries, {0, entries.rows()}, ownerOf), progress);
}

void withWholeOnFirstRank(Ranks& ranks, const SourcePtr& share, const std::function<void(const SourcePtr&)>& use,
                          const Progress& progress)
{
    constexpr Index entriesOfWindow = Index{1} << 18;
    const auto stored = storedRows(share, progress);
    const Index rows = 1 + entriesOfWindow * share->rows() / (1 + ranks.sum(stored->entries().count()));
    const auto served = std::make_shared<const ServedRows>(ranks, *stored, rows);
    if (ranks.rank() == 0) {
        const OneThreadIfSmall onlyThisThreadSends(0);
        use(served);
    }
    while (served->serve()) {
        progress.throwIfStopped();
    }
}

} // namespace spamm::mpi
