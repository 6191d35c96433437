#pragma once

#include "compute/core/index.h"

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace spamm::cpu {

inline constexpr Index cacheLineBytes = 64;

/// Rows are padded to a multiple of this many entries: the smallest tile, and the widest vector.
inline constexpr Index rowPadding = 16;

/// A rectangle of a padded row-major array. `cols` is a multiple of rowPadding.
template <typename Real>
struct View {
    const Real* first = nullptr;
    Index stride = 0;
    Index rows = 0;
    Index cols = 0;
};

/// Aligned to a cache line, and on huge pages if it is large. Release it with std::free.
void* allocateAligned(Index bytes);

/// A row-major array whose rows start on cache lines. It starts uninitialised, so that a page is first touched by the
/// thread that fills it, or never.
template <typename Real>
class HostMatrix {
public:
    HostMatrix(Index rows, Index cols)
        : m_rows(rows),
          m_cols(cols),
          m_stride(strideFor(cols)),
          m_entries(static_cast<Real*>(allocateAligned(bytesFor(rows, cols))))
    {
    }

    static Index bytesFor(Index rows, Index cols) { return rows * strideFor(cols) * Index{sizeof(Real)}; }

    Index rows() const { return m_rows; }
    Index cols() const { return m_cols; }
    Index paddedCols() const { return roundUp(m_cols, rowPadding); }
    Index stride() const { return m_stride; }

    Real* at(Index row, Index col) { return m_entries.get() + row * m_stride + col; }
    const Real* at(Index row, Index col) const { return m_entries.get() + row * m_stride + col; }

    /// The part of the block that lies within the padded array.
    View<Real> view(const Block& block) const
    {
        return {at(block.row, block.col), m_stride, std::min(block.rows, m_rows - block.row),
                std::min(block.cols, paddedCols() - block.col)};
    }

private:
    struct Free {
        void operator()(Real* entries) const { std::free(entries); }
    };

    /// An odd number of cache lines spreads a column over all the sets of a cache.
    static Index strideFor(Index cols)
    {
        constexpr Index perLine = cacheLineBytes / Index{sizeof(Real)};
        const Index lines = ceilDiv(roundUp(cols, rowPadding), perLine);
        return (lines % 2 == 0 ? lines + 1 : lines) * perLine;
    }

    Index m_rows;
    Index m_cols;
    Index m_stride;
    std::unique_ptr<Real, Free> m_entries;
};

} // namespace spamm::cpu
