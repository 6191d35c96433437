#pragma once

#include "compute/core/index.h"

#include <algorithm>

namespace spamm::cpu {

/// A rectangle cut into blocks of one size, smaller at its far edges, and numbered row by row.
class Blocks {
public:
    Blocks(const Block& whole, Index rowsEach, Index colsEach)
        : m_whole(whole), m_rowsEach(rowsEach), m_colsEach(colsEach)
    {
    }
    Blocks(Index rows, Index cols, Index rowsEach, Index colsEach) : Blocks({0, 0, rows, cols}, rowsEach, colsEach) {}

    Index across() const { return ceilDiv(m_whole.cols, m_colsEach); }
    Index down() const { return ceilDiv(m_whole.rows, m_rowsEach); }
    Index count() const { return down() * across(); }

    Block operator[](Index number) const
    {
        const Index row = number / across() * m_rowsEach;
        const Index col = number % across() * m_colsEach;
        return {m_whole.row + row, m_whole.col + col, std::min(m_rowsEach, m_whole.rows - row),
                std::min(m_colsEach, m_whole.cols - col)};
    }

private:
    Block m_whole;
    Index m_rowsEach;
    Index m_colsEach;
};

} // namespace spamm::cpu
