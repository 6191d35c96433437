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
    const bool hasDiagonal = std::ssize(m_values) == rows() * (rows() + 1) / 2;
    if (row == col && !hasDiagonal) {
        return 0.0;
    }
    const double value = m_values[hasDiagonal ? withDiagonal : withDiagonal - left - 1];
    return m_symmetry == Symmetry::Skew && row < col ? -value : value;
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
