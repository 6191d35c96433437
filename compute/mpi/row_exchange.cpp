#include "compute/mpi/row_exchange.h"

#include "compute/sources/nonzero_rows.h"

namespace spamm::mpi {
namespace {

struct RowHead {
    std::int32_t row = 0;
    std::int32_t length = 0;
};

/// What rank 0 asks all ranks for. No rows end the asking.
struct Wish {
    Index matrix = 0;
    Interval rows;
};

Wish wishOfFirstRank(Ranks& ranks, const Wish& own = {})
{
    return ranks.gathered(own).front();
}

/// What rank 0 sees of a matrix. It holds one window of rows, and asks all ranks for the next.
class ServedRows final : public MatrixSource {
public:
    ServedRows(Ranks& ranks, Index number, std::shared_ptr<const SparseSource> share)
        : MatrixSource(share->name(), share->rows(), share->cols()),
          m_ranks(ranks),
          m_number(number),
          m_share(std::move(share)),
          m_rowsOfWindow(1 + entriesOfWindow * rows() / (1 + ranks.sum(m_share->entries().count())))
    {
    }

    /// On every rank.
    void serve(const Interval& wanted) const
    {
        m_window = wanted;
        m_rows = {};
        m_rows = exchangedRows(m_ranks, m_share->entries(), m_window, [](Index) { return 0; });
    }

    bool visitStoredRows(const Interval& wanted, const RowVisitor& visit) const override
    {
        for (Index row = wanted.first; row < wanted.end(); ++row) {
            if (!m_window.contains(row)) {
                serve(wishOfFirstRank(m_ranks, {m_number, {row, std::min(m_rowsOfWindow, rows() - row)}}).rows);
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
    static constexpr Index entriesOfWindow = Index{1} << 18;

    Ranks& m_ranks;
    Index m_number;
    std::shared_ptr<const SparseSource> m_share;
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

void withWholeOnFirstRank(Ranks& ranks, std::span<const SourcePtr> shares,
                          const std::function<void(std::span<const SourcePtr>)>& use, const Progress& progress)
{
    std::vector<std::shared_ptr<const ServedRows>> served;
    for (const SourcePtr& share : shares) {
        served.push_back(std::make_shared<const ServedRows>(ranks, std::ssize(served), storedRows(share, progress)));
    }
    if (ranks.rank() == 0) {
        const OneThreadIfSmall onlyThisThreadSends(0);
        use(std::vector<SourcePtr>(served.begin(), served.end()));
    }
    for (Wish wish = wishOfFirstRank(ranks); wish.rows.count > 0; wish = wishOfFirstRank(ranks)) {
        served[wish.matrix]->serve(wish.rows);
        progress.throwIfStopped();
    }
}

} // namespace spamm::mpi
