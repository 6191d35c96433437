#include "compute/sources/host_arrays.h"

#include "compute/core/memory.h"
#include "compute/sources/complex_source.h"
#include "compute/sources/nonzero_rows.h"
#include "compute/sources/sparse_source.h"

#include <fmt/format.h>

#include <atomic>
#include <cmath>
#include <limits>
#include <ranges>

namespace spamm {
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

/// Of a block that fits in the cache.
constexpr Index cachedWidth = 256;

/// Calls visit(block) on all threads, for blocks that cover the matrix.
void forEachBlock(Index rows, Index cols, Index width, const Progress& progress,
                  const std::function<void(const Block&)>& visit)
{
    constexpr Index height = 256;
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
bool areFinite(std::span<const Real> values)
{
    Real zero = 0;
#pragma omp simd reduction(+ : zero)
    for (std::size_t at = 0; at < values.size(); ++at) {
        zero += values[at] * 0;
    }
    return zero == 0;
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
        if (m_array.colStride == 1) {
            for (Index row = 0; row < block.rows; ++row) {
                std::copy_n(&m_array(block.row + row, block.col), block.cols, out + row * stride);
            }
            return;
        }
        forEachEntry(m_array, block, [&](Index row, Index col) {
            out[(row - block.row) * stride + (col - block.col)] = m_array(row, col);
        });
    }

private:
    DenseView<const Real> m_array;
    std::shared_ptr<const void> m_owner;
};

/// The lengths of the rows, once the arrays are known to hold them all.
std::vector<Index> checkedLengths(std::string_view name, const CsrArrays& arrays)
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

/// Without branches, so that it takes many entries at once.
bool isTidy(const SparseRow& row, Index cols)
{
    int faults = row.size() > 0 && (row.cols.front() < 0 || row.cols.back() >= cols) ? 1 : 0;
    for (Index at = 1; at < row.size(); ++at) {
        faults |= row.cols[at - 1] >= row.cols[at] ? 1 : 0;
    }
    return faults == 0 && areFinite(row.values);
}

} // namespace

void requireShape(std::string_view name, Index rows, Index cols)
{
    constexpr Index longestSide = std::numeric_limits<std::int32_t>::max();
    if (rows < 1 || cols < 1 || rows > longestSide || cols > longestSide) {
        throw InputError(fmt::format("{} is {}×{}, but each side must be from 1 to {}", name, rows, cols, longestSide));
    }
}

void requireShapeOfCsr(std::string_view name, Index rows, Index cols)
{
    if (rows != 0 || cols < 1 || !std::in_range<std::int32_t>(cols)) {
        requireShape(name, rows, cols);
    }
}

template <typename Real>
SourcePtr borrowDense(std::string name, const DenseView<const Real>& array, std::shared_ptr<const void> owner,
                      const Progress& progress)
{
    requireShape(name, array.rows, array.cols);
    forEachBlock(array.rows, array.cols, cachedWidth, progress, [&](const Block& block) {
        const auto isFinite = [&](Index row) {
            return areFinite<Real>({&array(row, block.col), static_cast<std::size_t>(block.cols)});
        };
        if (array.colStride == 1 &&
            std::ranges::all_of(std::views::iota(block.row, block.row + block.rows), isFinite)) {
            return;
        }
        forEachEntry(array, block, [&](Index row, Index col) {
            if (!std::isfinite(array(row, col))) {
                refuseEntry(name, array(row, col), row, col, 0);
            }
        });
    });
    return std::make_shared<const BorrowedSource<Real>>(std::move(name), array, std::move(owner));
}

SourcePtr copyCsr(std::string name, const CsrArrays& arrays, const Progress& progress)
{
    requireShapeOfCsr(name, arrays.rows, arrays.cols);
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
    const Index width = source.gpu() ? 8 * cachedWidth : cachedWidth;
    forEachBlock(source.rows(), source.cols(), width, progress, [&](const Block& block) {
        if constexpr (std::is_same_v<Real, double>) {
            if (array.colStride == 1) {
                source.read(block, &array(block.row, block.col), array.rowStride);
                return;
            }
        }
        UnfilledVector<double> entries(block.rows * block.cols);
        source.read(block, entries.data(), block.cols);
        forEachEntry(array, block, [&](Index row, Index col) {
            array(row, col) = static_cast<Real>(entries[(row - block.row) * block.cols + (col - block.col)]);
        });
    });
}

SourcePtr borrowCsr(std::string name, const CsrArrays& arrays, std::shared_ptr<const void> owner,
                    const Progress& progress)
{
    requireShape(name, arrays.rows, arrays.cols);
    checkedLengths(name, arrays);
    const CsrView view{arrays.cols, arrays.rowStarts, arrays.columns, arrays.values};
    std::atomic<bool> isUsable = arrays.base == 0;
    view.forEachRow([&](Index row) {
        if (isUsable && !isTidy(view.row(row), view.cols)) {
            isUsable = false;
        }
    });
    return isUsable ? std::make_shared<const SparseSource>(std::move(name), view, std::move(owner), progress)
                    : copyCsr(std::move(name), arrays, progress);
}

SourcePtr borrowComplexDense(const std::string& name, const DenseView<const double>& array,
                             const std::shared_ptr<const void>& owner, const Progress& progress)
{
    const SourcePtr real = borrowDense(name, array, owner, progress);
    DenseView<const double> imaginary = array;
    ++imaginary.first;
    return complexOf(real, borrowDense(name, imaginary, owner, progress), progress);
}

SourcePtr copyComplexCsr(const std::string& name, const CsrArrays& arrays, const Progress& progress)
{
    const auto partFrom = [&](std::size_t first) {
        std::vector<double> values(arrays.values.size() / 2);
        for (std::size_t at = 0; at < values.size(); ++at) {
            values[at] = arrays.values[2 * at + first];
        }
        CsrArrays part = arrays;
        part.values = values;
        return copyCsr(name, part, progress);
    };
    return complexOf(partFrom(0), partFrom(1), progress);
}

template SourcePtr borrowDense(std::string, const DenseView<const float>&, std::shared_ptr<const void>,
                               const Progress&);
template SourcePtr borrowDense(std::string, const DenseView<const double>&, std::shared_ptr<const void>,
                               const Progress&);
template void fillDense(const MatrixSource&, const DenseView<float>&, const Progress&);
template void fillDense(const MatrixSource&, const DenseView<double>&, const Progress&);

} // namespace spamm
