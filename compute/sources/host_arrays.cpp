#include "compute/sources/host_arrays.h"

#include "compute/core/memory.h"
#include "compute/sources/nonzero_rows.h"
#include "compute/sources/sparse_source.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>

namespace spamm::api {
namespace {

/// Calls visit(row, col) for each entry of the block, in the order in which the array has them in memory.
template <typename Real, typename Visit>
void forEachEntry(const DenseView<Real>& array, const Block& block, const Visit& visit)
{
    if (std::abs(array.colStride) <= std::abs(array.rowStride)) {
        for (Index row = block.row; row < block.row + block.rows; ++row) {
            for (Index col = block.col; col < block.col + block.cols; ++col) {
                visit(row, col);
            }
        }
        return;
    }
    for (Index col = block.col; col < block.col + block.cols; ++col) {
        for (Index row = block.row; row < block.row + block.rows; ++row) {
            visit(row, col);
        }
    }
}

/// Calls visit(block) on all threads, for blocks that cover the matrix and each fit in the cache.
void forEachBlock(Index rows, Index cols, const Progress& progress, const std::function<void(const Block&)>& visit)
{
    constexpr Index height = 128;
    constexpr Index width = 256;
    const Index across = ceilDiv(cols, width);
    parallelFor(ceilDiv(rows, height) * across, progress.silent(), {}, [&](Index number) {
        const Index row = number / across * height;
        const Index col = number % across * width;
        visit({row, col, std::min(height, rows - row), std::min(width, cols - col)});
    });
}

[[noreturn]] void refuseEntry(std::string_view name, double value, Index row, Index col, int base)
{
    throw InputError(fmt::format("{} has an entry that is not finite: {} in row {}, column {}, counted from {}", name,
                                 value, row + base, col + base, base));
}

template <typename Real>
class BorrowedSource final : public MatrixSource {
public:
    BorrowedSource(std::string name, const DenseView<const Real>& array, std::shared_ptr<const void> owner)
        : MatrixSource(std::move(name), array.rows, array.cols), m_array(array), m_owner(std::move(owner))
    {
    }

    void read(const Block& block, double* out, Index stride) const override
    {
        forEachEntry(m_array, block, [&](Index row, Index col) {
            out[(row - block.row) * stride + (col - block.col)] = m_array(row, col);
        });
    }

private:
    DenseView<const Real> m_array;
    std::shared_ptr<const void> m_owner;
};

/// The lengths of the rows, once the arrays are known to hold them all.
std::vector<Index> checkedLengths(std::string_view name, const CsrView& arrays)
{
    const std::span<const std::int64_t> starts = arrays.rowStarts;
    if (std::ssize(starts) != arrays.rows + 1) {
        throw InputError(fmt::format("{} has {} rows, so it needs {} row starts, not {}", name, arrays.rows,
                                     arrays.rows + 1, starts.size()));
    }
    if (starts.front() != arrays.base) {
        throw InputError(fmt::format("the first row of {} must start at {}, not at {}", name, arrays.base, starts[0]));
    }
    std::vector<Index> lengths(arrays.rows);
    for (Index row = 0; row < arrays.rows; ++row) {
        if (starts[row + 1] < starts[row]) {
            throw InputError(
                fmt::format("the row starts of {} fall from {} to {}", name, starts[row], starts[row + 1]));
        }
        lengths[row] = starts[row + 1] - starts[row];
    }
    const Index count = starts.back() - arrays.base;
    if (count > std::ssize(arrays.columns) || count > std::ssize(arrays.values)) {
        throw InputError(fmt::format("the row starts of {} call for {} entries, but it has {} columns and {} values",
                                     name, count, arrays.columns.size(), arrays.values.size()));
    }
    return lengths;
}

SparseGrid<double> gridWithRoom(std::string_view name, std::span<const Index> lengths, Index cols)
{
    constexpr Index mostCountable = std::numeric_limits<Index>::max() / bytesPerStoredEntry;
    const Index count = std::min(std::reduce(lengths.begin(), lengths.end()), mostCountable);
    requireRoom(fmt::format("a copy of {}", name), count * bytesPerStoredEntry, availableHostBytes(), "host");
    return {lengths, cols};
}

} // namespace

void requireShape(std::string_view name, Index rows, Index cols)
{
    constexpr Index longestSide = std::numeric_limits<std::int32_t>::max();
    if (rows < 1 || cols < 1 || rows > longestSide || cols > longestSide) {
        throw InputError(fmt::format("{} is {}×{}, but each side must be from 1 to {}", name, rows, cols, longestSide));
    }
}

template <typename Real>
SourcePtr borrowDense(std::string name, const DenseView<const Real>& array, std::shared_ptr<const void> owner,
                      const Progress& progress)
{
    requireShape(name, array.rows, array.cols);
    forEachBlock(array.rows, array.cols, progress, [&](const Block& block) {
        forEachEntry(array, block, [&](Index row, Index col) {
            if (!std::isfinite(array(row, col))) {
                refuseEntry(name, array(row, col), row, col, 0);
            }
        });
    });
    return std::make_shared<const BorrowedSource<Real>>(std::move(name), array, std::move(owner));
}

SourcePtr copyCsr(std::string name, const CsrView& arrays, const Progress& progress)
{
    requireShape(name, arrays.rows, arrays.cols);
    SparseGrid<double> entries = gridWithRoom(name, checkedLengths(name, arrays), arrays.cols);
    entries.forEachRow([&](Index row) {
        progress.throwIfStopped();
        const Index first = entries.starts()[row];
        const std::span<std::int32_t> columns = entries.columnsOf(row);
        const std::span<double> values = entries.valuesOf(row);
        for (Index at = 0; at < std::ssize(columns); ++at) {
            const Index col = Index{arrays.columns[first + at]} - arrays.base;
            if (col < 0 || col >= arrays.cols) {
                throw InputError(fmt::format("row {} of {} has an entry in column {}, which is not from {} to {}",
                                             row + arrays.base, name, col + arrays.base, arrays.base,
                                             arrays.cols - 1 + arrays.base));
            }
            columns[at] = static_cast<std::int32_t>(col);
            values[at] = arrays.values[first + at];
            if (!std::isfinite(values[at])) {
                refuseEntry(name, values[at], row, col, arrays.base);
            }
        }
    });
    tidy(entries, name, progress);
    return std::make_shared<const SparseSource>(std::move(name), std::move(entries), progress);
}

template <typename Real>
void fillDense(const MatrixSource& source, const DenseView<Real>& array, const Progress& progress)
{
    forEachBlock(source.rows(), source.cols(), progress, [&](const Block& block) {
        UnfilledVector<double> entries(block.rows * block.cols);
        source.read(block, entries.data(), block.cols);
        forEachEntry(array, block, [&](Index row, Index col) {
            array(row, col) = static_cast<Real>(entries[(row - block.row) * block.cols + (col - block.col)]);
        });
    });
}

SparseGrid<double> nonzerosOf(const MatrixSource& source, const Progress& progress)
{
    const Progress silent = progress.silent();
    SparseGrid<double> entries = gridWithRoom(source.name(), nonzerosInRows(source, silent, {}), source.cols());
    forEachNonzeroRow(source, silent, {}, [&](Index row, const SparseRow& found) {
        std::ranges::copy(found.cols, entries.columnsOf(row).begin());
        std::ranges::copy(found.values, entries.valuesOf(row).begin());
    });
    return entries;
}

template SourcePtr borrowDense(std::string, const DenseView<const float>&, std::shared_ptr<const void>,
                               const Progress&);
template SourcePtr borrowDense(std::string, const DenseView<const double>&, std::shared_ptr<const void>,
                               const Progress&);
template void fillDense(const MatrixSource&, const DenseView<float>&, const Progress&);
template void fillDense(const MatrixSource&, const DenseView<double>&, const Progress&);

} // namespace spamm::api
