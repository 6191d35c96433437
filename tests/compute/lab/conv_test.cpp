#include "compute/cpu/cpu_device.h"
#include "compute/lab/studies/conv/conv_layer.h"
#include "tests/compute/io/scratch_folder.h"
#include "tests/support/tile_comparison.h"

#include <algorithm>

namespace spamm::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

NamedTensor tensorOf(std::vector<Index> shape, std::vector<double> values)
{
    return {"tensor", std::make_shared<const Tensor>(Tensor{std::move(shape), std::move(values)})};
}

TEST(Convolution, Im2colListsEachPaddedWindowInAColumn)
{
    const ConvLayer layer(tensorOf({1, 1, 2, 3}, {1, 2, 3, 4, 5, 6}), tensorOf({1, 1, 2, 2}, {1, 1, 1, 1}), 2, 1);
    EXPECT_THAT(layer.outputShape(), ElementsAre(1, 1, 2, 2));
    EXPECT_EQ(readAll(*layer.b()), Matrix(4, 4, {0, 0, 0, 5, 0, 0, 4, 6, 0, 2, 0, 0, 1, 3, 0, 0}));

    Matrix part(2, 2);
    layer.b()->read({1, 2, 1, 2}, part.cells().data(), 2);
    EXPECT_EQ(part, Matrix(2, 2, {4, 6, 0, 0}));
}

TEST(Convolution, ErrorsAreMeasuredBeforeAndAfterMrelu)
{
    // Nothing is kept, so the outputs 3 and −4 are both missed, and MReLU forgives the second.
    const ConvLayer layer(tensorOf({1, 1, 1, 2}, {3, -4}), tensorOf({1, 1, 1, 1}, {1}), 1, 0);
    Measurement measurement(
        std::make_shared<const Analysis>(makeCpuDevice(), Problem{layer.a(), layer.b()}, Progress()), {});
    EXPECT_EQ(measureConv(measurement, {.threshold = 100.0}, std::nullopt, {}).last().frobenius, 5.0);

    const ConvErrors errors = measureConv(measurement, {.threshold = 100.0, .keepResult = true}, 0.5, {});
    EXPECT_EQ(errors.beforeMrelu.frobenius, 5.0);
    EXPECT_EQ(errors.last().frobenius, 3.0);
    EXPECT_THAT(layer.outputOf(*errors.output, {}).values, ElementsAre(0.5, 0.5));
}

TEST(Convolution, ErrorsAfterMreluSurviveWhereTheirSquaresWouldUnderflow)
{
    const ConvLayer layer(tensorOf({1, 1, 1, 2}, {3e-90, -4e-90}), tensorOf({1, 1, 1, 1}, {1e-90}), 1, 0);
    const Problem problem{layer.a(), layer.b(), TileSize::T32, Precision::Fp64};
    Measurement measurement(std::make_shared<const Analysis>(makeCpuDevice(), problem, Progress()), {});
    EXPECT_DOUBLE_EQ(measureConv(measurement, {.threshold = 1.0}, 0.0, {}).last().frobenius, 3e-180);
}

TEST(Convolution, TheExamplesAreAStridedAndAPaddedLayer)
{
    EXPECT_THAT(ConvLayer(convExamples()[0].spec, {}).outputShape(), ElementsAre(1, 256, 14, 14));
    EXPECT_THAT(ConvLayer(convExamples()[1].spec, {}).outputShape(), ElementsAre(1, 64, 56, 56));
}

TEST(Convolution, GeneratorsRectifyDecayAndFollowTheirSeed)
{
    const auto valuesOf = [](const char* spec) { return openTensor(spec, {}).tensor->values; };
    std::vector<double> expected = valuesOf("random:2x2x3x3,seed=4");
    ASSERT_LT(std::ranges::min(expected), 0.0);
    EXPECT_NE(valuesOf("random:2x2x3x3,seed=5"), expected);
    for (std::size_t at = 0; at < expected.size(); ++at) {
        expected[at] = std::max(expected[at], 0.0) * (at / 9 % 2 == 0 ? 1.0 : 0.5);
    }
    EXPECT_EQ(valuesOf("relu:2x2x3x3,decay=0.5,seed=4"), expected);
}

TEST(Convolution, RefusalsNameTheirCause)
{
    const std::string weights = "random:4x3x3x3";
    const std::vector<std::pair<ConvSpec, std::string>> cases{
        {{"relu:1x2x8x8", weights}, "has 2 channels"},
        {{"relu:1x3x2x8", weights}, "does not fit"},
        {{"relu:1x3x8x8", weights, 0}, "stride"},
        {{"relu:1x3x8x8", weights, 1, Index{1} << 62}, "padding"},
        {{"relu:3x8x8", weights}, "four positive"},
        {{"relu:1x3x0x8", weights}, "four positive"},
        {{"relu:1x3x8x8,decay=2", weights}, "decay=2"},
        {{"relu:1x3x8x8,size", weights}, "size"},
        {{"relu:9999999x9999999x9999999x9999999", weights}, "memory"}};
    for (const auto& refusal : cases) {
        EXPECT_THAT([&] { return ConvLayer(refusal.first, {}); }, ThrowsMessage<InputError>(HasSubstr(refusal.second)));
    }
}

} // namespace
} // namespace spamm::test
