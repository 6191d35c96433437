#include "tests/compute/backend/backend_fixture.h"

#include "compute/lab/studies/conv/conv_layer.h"
#include "compute/lab/studies/truncate/truncation.h"

#include <algorithm>
#include <cmath>

namespace spamm::test {
namespace {

Index offsetIn(const Tensor& tensor, Index first, Index second, Index y, Index x)
{
    return ((first * tensor.shape[1] + second) * tensor.shape[2] + y) * tensor.shape[3] + x;
}

/// Visits the four indices of each entry, in C order.
template <typename Visit>
void forEachIndex(const std::vector<Index>& shape, const Visit& visit)
{
    for (Index plane = 0; plane < shape[0] * shape[1]; ++plane) {
        for (Index at = 0; at < shape[2] * shape[3]; ++at) {
            visit(plane / shape[1], plane % shape[1], at / shape[3], at % shape[3]);
        }
    }
}

Tensor padded(const Tensor& input, Index pad)
{
    const std::vector<Index> shape{input.shape[0], input.shape[1], input.shape[2] + 2 * pad, input.shape[3] + 2 * pad};
    Tensor larger{shape, std::vector<double>(shape[0] * shape[1] * shape[2] * shape[3])};
    forEachIndex(input.shape, [&](Index n, Index c, Index y, Index x) {
        larger.values[offsetIn(larger, n, c, y + pad, x + pad)] = input.values[offsetIn(input, n, c, y, x)];
    });
    return larger;
}

Tensor convolved(const Tensor& input, const Tensor& weights, Index stride)
{
    Tensor output{{input.shape[0], weights.shape[0], (input.shape[2] - weights.shape[2]) / stride + 1,
                   (input.shape[3] - weights.shape[3]) / stride + 1},
                  {}};
    forEachIndex(output.shape, [&](Index n, Index o, Index y, Index x) {
        double sum = 0.0;
        forEachIndex({1, weights.shape[1], weights.shape[2], weights.shape[3]}, [&](Index, Index c, Index v, Index u) {
            sum += weights.values[offsetIn(weights, o, c, v, u)] *
                   input.values[offsetIn(input, n, c, y * stride + v, x * stride + u)];
        });
        output.values.push_back(sum);
    });
    return output;
}

/// Of multiples of 1/16, which every precision holds and sums exactly.
NamedTensor coarseTensor(const std::string& spec)
{
    Tensor tensor = *openTensor(spec, {}).tensor;
    for (double& value : tensor.values) {
        value = std::round(16.0 * value) / 16.0;
    }
    return {spec, std::make_shared<const Tensor>(std::move(tensor))};
}

TEST_P(EveryBackend, ConvolvesAsPaddingAndDirectLoopsDo)
{
    for (const ConvSpec& spec : {ConvSpec{"relu:1x40x9x9", "random:35x40x1x1,seed=1", 2, 0},
                                 ConvSpec{"random:2x5x11x7", "random:6x5x3x3,seed=1", 1, 1},
                                 ConvSpec{"random:3x3x10x13", "random:4x3x5x2,seed=1", 3, 3}}) {
        const NamedTensor input = coarseTensor(spec.input);
        const NamedTensor weights = coarseTensor(spec.weights);
        const ConvLayer layer(input, weights, spec.stride, spec.pad);
        Tensor expected = convolved(padded(*input.tensor, spec.pad), *weights.tensor, spec.stride);
        for (double& y : expected.values) {
            y = std::max(y, 0.0) + 0.25;
        }
        for (const Precision precision : entryPrecisions) {
            const Problem problem{layer.a(), layer.b(), TileSize::T32, precision};
            SCOPED_TRACE(describe(problem));
            Measurement measurement(std::make_shared<const Analysis>(sharedBackend(), problem, Progress()), {});
            const ConvErrors errors = measureConv(measurement, {.keepResult = true}, 0.25, {});
            EXPECT_EQ(errors.last().frobenius, 0.0);
            EXPECT_EQ(layer.outputOf(*errors.output, {}), expected);
            EXPECT_EQ(measurement.analysis().maps().b->norms, sparseOf(Reference(problem).normsB()));
        }
    }
}

TEST_P(EveryBackend, MultipliesSparseMatrices)
{
    // [1 0 2; 0 0 0; 0 −3 0] · [0 4; 5 0; 6 7]
    const CsrMatrix a{3, 3, {0, 2, 2, 3}, {0, 2, 1}, {1, 2, -3}};
    const CsrMatrix b{3, 2, {0, 1, 2, 4}, {1, 0, 0, 1}, {4, 5, 6, 7}};
    const CsrMatrix none{3, 2, {0, 0, 0, 0}, {}, {}};
    const auto multiplier = backend().instruments().baselines().sparse();
    for (const Precision precision : {Precision::Fp32, Precision::Fp64, Precision::Fp16}) {
        const SparseProduct product = multiplier->multiply(a, b, precision, {});
        EXPECT_EQ(product.c, (CsrMatrix{3, 2, {0, 2, 2, 3}, {0, 1, 0}, {12, 18, -15}}));
        EXPECT_GT(product.seconds, 0.0);
        EXPECT_EQ(multiplier->multiply(a, none, precision, {}).c, none);
    }
}

TEST_P(EveryBackend, TruncatesAsDroppingAndADenseProductDo)
{
    constexpr double delta = 0.05;
    const auto truncated = [](Matrix matrix) {
        std::ranges::replace_if(matrix.cells(), [](double entry) { return std::abs(entry) < delta; }, 0.0);
        return matrix;
    };
    for (const auto& [precision, tolerance] : {std::pair{Precision::Fp64, 1e-12}, std::pair{Precision::Bf16, 1e-5}}) {
        const Problem problem = raggedProblem(TileSize::T32, precision);
        Matrix difference = denseProduct(roundedMatrix(truncated(readAll(*problem.a)), precision),
                                         roundedMatrix(truncated(readAll(*problem.b)), precision));
        const Matrix exact = denseProduct(readAll(*problem.a), readAll(*problem.b));
        std::ranges::transform(difference.cells(), exact.cells(), difference.cells().begin(), std::minus());
        const double expected = frobeniusNorm(difference) / frobeniusNorm(exact);

        const std::vector<TruncationPoint> points =
            truncationCurve(Analysis(sharedBackend(), problem, {}), *backend().instruments().baselines().sparse(),
                            std::array{delta}, {});
        EXPECT_NEAR(points.at(0).errorRelative.value_or(-1.0), expected, tolerance * expected);
    }
}

} // namespace
} // namespace spamm::test
