#include "compute/io/numpy/stored_array_source.h"

#include <algorithm>

namespace spamm {

StoredArraySource::StoredArraySource(std::string name, Index rows, Index cols, std::vector<double> values,
                                     Symmetry symmetry)
    : MatrixSource(std::move(name), rows, cols), m_values(std::move(values)), m_symmetry(symmetry)
{
}

double StoredArraySource::entry(Index row, Index col) const
{
    if (m_symmetry == Symmetry::General) {
        return m_values[col * rows() + row];
    }
    const auto [left, low] = std::minmax(row, col);
    const Index withDiagonal = left * rows() - left * (left + 1) / 2 + low;
    if (m_symmetry == Symmetry::Symmetric) {
        return m_values[withDiagonal];
    }
    if (row == col) {
        return 0.0;
    }
    return row > col ? m_values[withDiagonal - left - 1] : -m_values[withDiagonal - left - 1];
}

void StoredArraySource::read(const Block& block, double* out, Index stride) const
{
    // A cache line of a column at a time.
    constexpr Index bandRows = 8;
    for (Index top = 0; top < block.rows; top += bandRows) {
        for (Index c = 0; c < block.cols; ++c) {
            for (Index r = top; r < std::min(block.rows, top + bandRows); ++r) {
                out[r * stride + c] = entry(block.row + r, block.col + c);
            }
        }
    }
}

} // namespace spamm
