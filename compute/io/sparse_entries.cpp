#include "compute/io/sparse_entries.h"

#include "compute/io/read_limits.h"
#include "compute/sources/nonzero_rows.h"
#include "compute/sources/sparse_source.h"

namespace spamm {

SourcePtr matrixOfEntries(const std::string& name, Index rows, Index cols, EntryList entries, const Progress& progress,
                          Symmetry symmetry, const RowTest& isOwn)
{
    requireRoomToRead(name, static_cast<double>(bytesToCompress(entries, symmetry)));
    SparseGrid<double> grid = compressed(name, rows, cols, std::move(entries), symmetry, progress);
    if (symmetry != Symmetry::General && isOwn) {
        std::vector<SparseRow> own(rows);
        for (Index row = 0; row < rows; ++row) {
            own[row] = isOwn(row) ? grid.row(row) : SparseRow();
        }
        grid = gridOfRows(name, own, cols);
    }
    return std::make_shared<SparseSource>(name, std::move(grid), progress);
}

} // namespace spamm
