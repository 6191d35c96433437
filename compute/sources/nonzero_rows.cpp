#include "compute/sources/nonzero_rows.h"

#include "compute/core/memory.h"

#include <atomic>
#include <cmath>
#include <fmt/format.h>
#include <limits>
#include <numeric>

namespace spamm {
namespace {

constexpr TileSize unitTile = TileSize::T16;
constexpr Index unitEdge = edgeOf(unitTile);

class TileRowReader {
public:
    /// The rows lie in one tile row.
    void read(const MatrixSource& source, const Interval& rows, const RowVisitor& visit)
    {
        constexpr Index mostEntries = Index{1} << 17;
        std::vector<Interval> runs = source.occupiedTiles(rows.first / unitEdge, unitTile, Precision::Fp64);
        Index width = 0;
        for (Interval& run : runs) {
            run = {run.first * unitEdge, std::min(source.cols(), run.end() * unitEdge) - run.first * unitEdge};
            width += run.count;
        }
        const Index height = std::clamp<Index>(mostEntries / (width + 1), 1, rows.count);
        m_cols.resize(width);
        m_values.resize(height * width);
        for (Index top = rows.first; top < rows.end(); top += height) {
            const Index count = std::min(height, rows.end() - top);
            for (double* next = m_values.data(); const Interval& run : runs) {
                source.read({top, run.first, count, run.count}, next, width);
                next += run.count;
            }
            for (Index row = 0; row < count; ++row) {
                visit(top + row, withoutZeros(std::span(m_values).subspan(row * width, width), runs));
            }
        }
    }

private:
    /// The values are those of the runs of columns, end to end.
    SparseRow withoutZeros(std::span<double> values, std::span<const Interval> runs)
    {
        Index count = 0;
        for (const double* next = values.data(); const Interval run : runs) {
            for (Index col = run.first; col < run.end(); ++col) {
                const double value = *next++;
                m_cols[count] = static_cast<std::int32_t>(col);
                values[count] = value;
                count += value != 0.0 ? 1 : 0;
            }
        }
        return {std::span(m_cols).first(count), values.first(count)};
    }

    UnfilledVector<std::int32_t> m_cols;
    UnfilledVector<double> m_values;
};

} // namespace

void visitNonzeroRows(const MatrixSource& source, const Interval& rows, const RowVisitor& visit)
{
    if (source.visitStoredRows(rows, visit)) {
        return;
    }
    TileRowReader reader;
    for (Index row = rows.first; row < rows.end(); row = roundUp(row + 1, unitEdge)) {
        reader.read(source, {row, std::min(rows.end(), roundUp(row + 1, unitEdge)) - row}, visit);
    }
}

void forEachNonzeroRow(const MatrixSource& source, const Progress& progress, std::string_view activity,
                       const RowVisitor& visit)
{
    constexpr Index rowsPerTask = 2 * unitEdge;
    parallelFor(ceilDiv(source.rows(), rowsPerTask), progress, activity, [&](Index task) {
        const Index first = task * rowsPerTask;
        visitNonzeroRows(source, {first, std::min(rowsPerTask, source.rows() - first)}, visit);
    });
}

SparseGrid<double> gridWithRoom(std::string_view name, std::span<const Index> lengths, Index cols)
{
    constexpr Index mostCountable = std::numeric_limits<Index>::max() / bytesPerStoredEntry;
    const Index count = std::min(std::reduce(lengths.begin(), lengths.end()), mostCountable);
    requireRoom(fmt::format("a copy of {}", name), count * bytesPerStoredEntry, availableHostBytes(), "host");
    return {lengths, cols};
}

SparseGrid<double> gridOfRows(std::string_view name, std::span<const SparseRow> rows, Index cols)
{
    std::vector<Index> lengths(rows.size());
    std::ranges::transform(rows, lengths.begin(), &SparseRow::size);
    SparseGrid<double> grid = gridWithRoom(name, lengths, cols);
    grid.forEachRow([&](Index row) {
        std::ranges::copy(rows[row].cols, grid.columnsOf(row).begin());
        std::ranges::copy(rows[row].values, grid.valuesOf(row).begin());
    });
    return grid;
}

Index MatrixSource::countNonzeros() const
{
    std::atomic<Index> count = 0;
    forEachNonzeroRow(*this, {}, {}, [&](Index, const SparseRow& found) {
        count += found.size() - std::ranges::count(found.values, 0.0);
    });
    return count;
}

SparseGrid<double> MatrixSource::nonzeros(double least, const Progress& progress) const
{
    const auto isKept = [least](double value) { return value != 0.0 && std::abs(value) >= least; };
    std::vector<Index> lengths(rows());
    forEachNonzeroRow(*this, progress.silent(), {}, [&](Index row, const SparseRow& found) {
        lengths[row] = std::ranges::count_if(found.values, isKept);
    });
    SparseGrid<double> entries = gridWithRoom(name(), lengths, cols());
    forEachNonzeroRow(*this, progress.silent(), {}, [&](Index row, const SparseRow& found) {
        for (Index at = 0, place = entries.starts()[row]; at < found.size(); ++at) {
            if (isKept(found.values[at])) {
                entries.columns()[place] = found.cols[at];
                entries.values()[place++] = found.values[at];
            }
        }
    });
    return entries;
}

std::vector<Index> nonzerosInRows(const MatrixSource& source, const Progress& progress, std::string_view activity)
{
    std::vector<Index> counts(source.rows());
    forEachNonzeroRow(source, progress, activity,
                      [&](Index row, const SparseRow& entries) { counts[row] = entries.size(); });
    return counts;
}

} // namespace spamm
