#pragma once

#include "compute/cuda/gpu_matrix.h"

// From a matrix in any form on a GPU to the host, or to a caller's arrays.
namespace spamm::cuda {

/// As those of MatrixSource, from any thread.
void readBlockOf(const Readable& matrix, int gpu, const Block& block, double* out, Index stride);
SparseGrid<double> nonzerosOf(const Readable& matrix, int gpu, double least, const Progress& progress);

/// For each row, how many entries nonzerosOf() gives.
std::vector<Index> nonzerosInRowsOf(const Readable& matrix, double least, const Stream& stream);

/// On the array's stream.
void queueCopy(const Readable& entries, const GpuArray& array);

/// Some consecutive rows of a grid on the GPU, so that one that is far larger can pass through it.
class CsrPanel {
public:
    /// From this row on, with at least so many rows, and about so many entries where there are more.
    void moveTo(const CsrView& grid, const Interval& leastRows, Index entries, const Stream& stream);

    const Interval& rows() const { return m_rows; }

    /// Addressed as the whole grid is.
    GpuCsr view() const;

    std::int32_t* columns() const { return m_columns.data(); }
    double* values() const { return m_values.data(); }

    /// Of an array with an element for each entry of the whole grid.
    template <typename T>
    std::span<T> partOf(std::span<T> all) const
    {
        return all.subspan(m_entries.first, m_entries.count);
    }

private:
    Interval m_rows;
    Interval m_entries;
    DeviceArray<Index> m_starts;
    DeviceArray<std::int32_t> m_columns;
    DeviceArray<double> m_values;
};

} // namespace spamm::cuda
