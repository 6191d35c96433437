#pragma once

#include "compute/sources/convolution/conv_geometry.h"
#include "compute/sources/convolution/tensor.h"
#include "compute/sources/matrix_source.h"

namespace spamm {

using TensorPtr = std::shared_ptr<const Tensor>;

/// The windows of a padded tensor as the columns of a matrix. Neither the padding nor the matrix is ever stored.
class Im2colSource final : public MatrixSource {
public:
    /// The tensor has the shape that the geometry gives.
    Im2colSource(std::string name, TensorPtr input, const ConvGeometry& geometry);

    void read(const Block& block, double* out, Index stride) const override;
    bool isFormula() const override { return true; }

    /// From these a GPU can evaluate the entries itself.
    const Tensor& input() const { return *m_input; }
    const ConvGeometry& geometry() const { return m_geometry; }

private:
    TensorPtr m_input;
    ConvGeometry m_geometry;
};

} // namespace spamm
