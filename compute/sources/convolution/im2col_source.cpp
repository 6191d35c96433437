#include "compute/sources/convolution/im2col_source.h"

#include <vector>

namespace spamm {

Im2colSource::Im2colSource(std::string name, TensorPtr input, const ConvGeometry& geometry)
    : MatrixSource(std::move(name), geometry.rows(), geometry.cols()), m_input(std::move(input)), m_geometry(geometry)
{
}

void Im2colSource::read(const Block& block, double* out, Index stride) const
{
    std::vector<ConvGeometry::Shift> ofColumns(block.cols);
    for (Index col = 0; col < block.cols; ++col) {
        ofColumns[col] = m_geometry.shiftOfColumn(block.col + col);
    }
    for (Index row = 0; row < block.rows; ++row) {
        const ConvGeometry::Shift ofRow = m_geometry.shiftOfRow(block.row + row);
        for (Index col = 0; col < block.cols; ++col) {
            const Index at = m_geometry.inputIndex(ofRow, ofColumns[col]);
            out[row * stride + col] = at < 0 ? 0.0 : m_input->values[at];
        }
    }
}

} // namespace spamm
