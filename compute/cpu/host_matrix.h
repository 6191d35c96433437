#pragma once

#include "compute/core/index.h"
#include "compute/core/memory.h"

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace spamm::cpu {

inline constexpr Index cacheLineBytes = 64;

/// Rows are padded to a multiple of this many entries: the smallest tile, and the widest vector.
inline constexpr Index rowPadding = 16;

/// Counts the HostBuffers of the whole process.
MemoryTally& hostMemory();

/// Aligned to a cache line, and on huge pages if it is large. It starts uninitialised, so that a page is first touched
/// by the thread that fills it, or never.
class HostBuffer {
public:
    HostBuffer() = default;
    explicit HostBuffer(Index bytes);

    Index bytes() const { return m_memory ? m_memory.get_deleter().bytes : 0; }

    template <typename T>
    T* as() const
    {
        return static_cast<T*>(m_memory.get());
    }

private:
    struct Release {
        Index bytes;
        Index bytesOfPages; ///< 0 for a small buffer.

        void operator()(void* memory) const;
    };

    std::unique_ptr<void, Release> m_memory;
};

/// A row-major array whose rows start on cache lines. It starts uninitialised.
template <typename Real>
class HostMatrix {
public:
    HostMatrix(Index rows, Index cols)
        : m_rows(rows), m_cols(cols), m_stride(strideFor(cols)), m_entries(bytesFor(rows, cols))
    {
    }

    static Index bytesFor(Index rows, Index cols) { return rows * strideFor(cols) * Index{sizeof(Real)}; }

    Index rows() const { return m_rows; }
    Index cols() const { return m_cols; }
    Index stride() const { return m_stride; }

    Real* at(Index row, Index col) { return m_entries.as<Real>() + row * m_stride + col; }
    const Real* at(Index row, Index col) const { return m_entries.as<Real>() + row * m_stride + col; }

private:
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
    HostBuffer m_entries;
};

} // namespace spamm::cpu
