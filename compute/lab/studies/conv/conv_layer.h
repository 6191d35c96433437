#pragma once

#include "compute/lab/studies/conv/tensor_source.h"
#include "compute/matrix/measuring/measurement.h"

#include <array>
#include <optional>
#include <string>

namespace spamm {

/// All that names a layer. The tensors are files or generators, as openTensor() takes them.
struct ConvSpec {
    std::string input;   ///< NCHW
    std::string weights; ///< OIHW
    Index stride = 1;
    Index pad = 0;

    bool operator==(const ConvSpec&) const = default;
};

struct ConvExample {
    std::string name; ///< A short word, for the command line.
    std::string title;
    ConvSpec spec;
};

std::array<ConvExample, 2> convExamples();

/// A convolution as the product of its weights, O × (I·H·W), and im2col of its input.
class ConvLayer {
public:
    /// These throw InputError if the tensors, the stride and the padding do not fit together.
    ConvLayer(const ConvSpec& spec, const Progress& progress);
    ConvLayer(const NamedTensor& input, const NamedTensor& weights, Index stride, Index pad);

    const SourcePtr& a() const { return m_weights; }
    SourcePtr b() const { return m_windows; }

    /// NOHW.
    std::vector<Index> outputShape() const;

    /// Rearranges the product of a() and b(). Throws MemoryError.
    Tensor outputOf(const MatrixSource& product, const Progress& progress) const;

private:
    std::shared_ptr<const Im2colSource> m_windows;
    SourcePtr m_weights;
};

struct ConvErrors {
    MeasuredError beforeMrelu;
    std::optional<MeasuredError> afterMrelu; ///< Where the layer has one.
    SourcePtr output;                        ///< As a matrix. Null unless it was to be kept.

    /// That of the layer's output.
    const MeasuredError& last() const { return afterMrelu ? *afterMrelu : beforeMrelu; }
};

/// Measures exactly, and with a bias also after MReLU.
ConvErrors measureConv(Measurement& measurement, const MultiplyOptions& options, std::optional<double> mreluBias,
                       const Progress& progress);

} // namespace spamm
