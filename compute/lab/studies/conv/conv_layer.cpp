#include "compute/lab/studies/conv/conv_layer.h"

#include "compute/core/memory.h"
#include "compute/lab/studies/conv/mrelu.h"
#include "compute/sources/dense_source.h"

#include <fmt/format.h>

namespace spamm {
namespace {

/// Keeps the sizes of im2col, which multiply, far from overflow.
constexpr Index largestStep = 4096;

ConvGeometry geometryOf(const NamedTensor& input, const NamedTensor& weights, Index stride, Index pad)
{
    const std::vector<Index>& x = input.tensor->shape;
    const std::vector<Index>& w = weights.tensor->shape;
    if (stride < 1 || stride > largestStep || pad < 0 || pad > largestStep) {
        throw InputError(fmt::format("the stride must be from 1 to {0} and the padding from 0 to {0}, not {1} and {2}",
                                     largestStep, stride, pad));
    }
    if (x[1] != w[1]) {
        throw InputError(fmt::format("{} (NCHW) has {} channels, but the filters of {} (OIHW) take {}", input.name,
                                     x[1], weights.name, w[1]));
    }
    if (w[2] > x[2] + 2 * pad || w[3] > x[3] + 2 * pad) {
        throw InputError(fmt::format("a filter of {}×{} does not fit in an image of {}×{} with a padding of {}", w[2],
                                     w[3], x[2], x[3], pad));
    }
    return {x[0], x[1], x[2], x[3], w[2], w[3], stride, pad};
}

} // namespace

std::array<ConvExample, 2> convExamples()
{
    return {{{"1x1",
              "1×1 convolution, stride 2",
              {"relu:1x128x28x28,decay=0.97", "random:256x128x1x1,decay=0.97,seed=1", 2, 0}},
             {"3x3",
              "3×3 convolution, padded",
              {"relu:1x64x56x56,decay=0.94", "random:64x64x3x3,decay=0.94,seed=1", 1, 1}}}};
}

ConvLayer::ConvLayer(const ConvSpec& spec, const Progress& progress)
    : ConvLayer(openTensor(spec.input, progress), openTensor(spec.weights, progress), spec.stride, spec.pad)
{
}

ConvLayer::ConvLayer(const NamedTensor& input, const NamedTensor& weights, Index stride, Index pad)
    : m_windows(std::make_shared<const Im2colSource>(fmt::format("im2col({})", input.name), input.tensor,
                                                     geometryOf(input, weights, stride, pad))),
      m_weights(std::make_shared<const DenseSource>(
          weights.name, Grid<double>(weights.tensor->shape[0], m_windows->rows(), weights.tensor->values)))
{
}

std::vector<Index> ConvLayer::outputShape() const
{
    const ConvGeometry& geometry = m_windows->geometry();
    return {geometry.images, m_weights->rows(), geometry.outHeight(), geometry.outWidth()};
}

Tensor ConvLayer::outputOf(const MatrixSource& product, const Progress& progress) const
{
    const Index entries = product.rows() * product.cols();
    if (entries > availableHostBytes() / Index{sizeof(double)}) {
        throw MemoryError(fmt::format("the layer's output of {} entries does not fit in host memory", entries));
    }
    const Index images = m_windows->geometry().images;
    const Index area = product.cols() / images;
    Tensor output{outputShape(), std::vector<double>(entries)};
    for (Index image = 0; image < images; ++image) {
        progress.report("Arranging the output", static_cast<double>(image) / static_cast<double>(images));
        product.read({0, image * area, product.rows(), area}, &output.values[image * product.rows() * area], area);
    }
    return output;
}

ConvErrors measureConv(Measurement& measurement, const MultiplyOptions& options, std::optional<double> mreluBias,
                       const Progress& progress)
{
    MultiplyOptions own = options;
    own.measure = Measure::Exact;
    own.keepResult = options.keepResult || mreluBias;
    ProductOutcome outcome = measurement.multiply(own, progress);
    ConvErrors errors{std::move(outcome.error).value_or(MeasuredError{}), std::nullopt, outcome.result};
    if (mreluBias) {
        const Mrelu mrelu(measurement.analysis(), *mreluBias, progress);
        errors.afterMrelu = mrelu.errorAfter(outcome.result, options.mapErrors, progress);
        errors.output = options.keepResult ? mrelu.appliedTo(outcome.result) : nullptr;
    }
    return errors;
}

} // namespace spamm
