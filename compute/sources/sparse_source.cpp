#include "compute/sources/sparse_source.h"

#include "compute/core/memory.h"

#include <numeric>

namespace spamm {
namespace {

EntryList listOf(std::span<const SparseEntry> entries)
{
    EntryList list;
    list.reserve(std::ssize(entries));
    for (const SparseEntry& entry : entries) {
        list.add(entry);
    }
    return list;
}

/// The place of the first column that is not before `col`. Without branches, which a search mispredicts half the time.
Index placeOf(std::span<const std::int32_t> cols, Index col)
{
    Index first = 0;
    for (Index count = std::ssize(cols); count > 1; count -= count / 2) {
        first += cols[first + count / 2 - 1] < col ? count / 2 : 0;
    }
    return first + (!cols.empty() && cols[first] < col ? 1 : 0);
}

} // namespace

SparseSource::SparseSource(std::string name, const CsrView& entries, std::shared_ptr<const void> owner,
                           const Progress& progress)
    : MatrixSource(std::move(name), entries.rows(), entries.cols),
      m_owner(std::move(owner)),
      m_entries(entries),
      m_occupied(entries, progress)
{
}

SparseSource::SparseSource(std::string name, const std::shared_ptr<const SparseGrid<double>>& entries,
                           const Progress& progress)
    : SparseSource(std::move(name), entries->view(), entries, progress)
{
}

SparseSource::SparseSource(std::string name, SparseGrid<double> entries, const Progress& progress)
    : SparseSource(std::move(name), std::make_shared<const SparseGrid<double>>(std::move(entries)), progress)
{
}

SparseSource::SparseSource(const std::string& name, Index rows, Index cols, std::span<const SparseEntry> entries,
                           Symmetry symmetry, const Progress& progress)
    : SparseSource(name, compressed(name, rows, cols, listOf(entries), symmetry, progress), progress)
{
}

void SparseSource::read(const Block& block, double* out, Index stride) const
{
    const Index end = block.col + block.cols;
    for (Index r = 0; r < block.rows; ++r) {
        double* line = out + r * stride;
        std::fill_n(line, block.cols, 0.0);
        const SparseRow row = m_entries.row(block.row + r);
        for (Index at = placeOf(row.cols, block.col); at < row.size() && row.cols[at] < end; ++at) {
            line[row.cols[at] - block.col] = row.values[at];
        }
    }
}

std::vector<Interval> SparseSource::occupiedTiles(Index tileRow, TileSize tile, Precision /*precision*/) const
{
    return m_occupied.inRow(tileRow, tile);
}

bool SparseSource::visitStoredRows(const Interval& rows, const RowVisitor& visit) const
{
    for (Index row = rows.first; row < rows.end(); ++row) {
        visit(row, m_entries.row(row));
    }
    return true;
}

SparseGrid<double> PatternSource::nonzeros(double /*least*/, const Progress& /*progress*/) const
{
    SparseGrid<double> copy = gridLike(entries());
    copy.forEachRow([&](Index row) { std::ranges::copy(entries().row(row).values, copy.valuesOf(row).begin()); });
    return copy;
}

SparseGrid<double> diagonalGrid(std::span<const double> entries)
{
    SparseGrid<double> grid(std::vector<Index>(entries.size(), 1), std::ssize(entries));
    std::iota(grid.columns().begin(), grid.columns().end(), 0);
    std::ranges::copy(entries, grid.values().begin());
    return grid;
}

SparseGrid<double> gridLike(const CsrView& pattern)
{
    requireRoom("the entries of the pattern", pattern.count() * bytesPerStoredEntry, availableHostBytes(), "host");
    SparseGrid<double> grid(pattern.cols, {pattern.starts.begin(), pattern.starts.end()},
                            unfilledVector<std::int32_t>(pattern.count()), unfilledVector<double>(pattern.count()));
    copyInParallel(grid.columns().data(), pattern.columns.data(), pattern.count() * Index{sizeof(std::int32_t)});
    return grid;
}

SourcePtr onHost(const SourcePtr& source, const Progress& progress)
{
    return source->gpu()
               ? std::make_shared<const SparseSource>(source->name(), source->nonzeros(0.0, progress), progress)
               : source;
}

} // namespace spamm
