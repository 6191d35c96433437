#include "compute/sources/dense_source.h"

#include <algorithm>

namespace spamm {

DenseSource::DenseSource(std::string name, Grid<double> entries)
    : MatrixSource(std::move(name), entries.rows(), entries.cols()), m_entries(std::move(entries))
{
}

void DenseSource::read(const Block& block, double* out, Index stride) const
{
    for (Index row = 0; row < block.rows; ++row) {
        std::ranges::copy(m_entries.row(block.row + row).subspan(block.col, block.cols), out + row * stride);
    }
}

} // namespace spamm
