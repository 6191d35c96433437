#include "compute/core/errors.h"
#include "compute/measure/footprint.h"
#include "compute/source/generated_source.h"

#include <gmock/gmock.h>

namespace spamm {
namespace {

Problem ofShape(const Shape& shape, Precision precision)
{
    const auto ones = [](Index rows, Index cols) {
        return std::make_shared<const GeneratedSource>(defaultSpec(Decay::None, rows, cols));
    };
    return {ones(shape.m, shape.k), ones(shape.k, shape.n), TileSize::T32, precision};
}

TEST(Footprint, PanelsAreWholeTilesAndAnEighthOfTheOperands)
{
    for (const Shape shape : {Shape{8192, 8192, 8192}, Shape{256, 1152, 100352}, Shape{50, 900000, 70}}) {
        const Shape panels = referencePanels(ofShape(shape, Precision::Fp16));
        EXPECT_LE(panelBytes(panels), operandBytes(shape, Precision::Fp16) / 8);
        EXPECT_THAT((std::array{panels.m % 128, panels.k % 128, panels.n % 128}), testing::Each(0));
    }
}

TEST(Footprint, ARefusalSaysWhatWouldFit)
{
    constexpr Index gibibyte = Index{1} << 30;
    const auto refusalWith = [](Index available) {
        return
            [available] { requireMemory(ofShape({100, 100, 100}, Precision::Fp64), 24 * gibibyte, available, "GPU"); };
    };
    const auto says = [](const char* text) { return testing::ThrowsMessage<MemoryError>(testing::HasSubstr(text)); };
    EXPECT_NO_THROW(refusalWith(24 * gibibyte)());
    EXPECT_THAT(refusalWith(13 * gibibyte),
                says("needs 24.0 GiB of GPU memory, and 13.0 GiB are free: fp32 would fit"));
    EXPECT_THAT(refusalWith(9 * gibibyte), says("fp16 or bf16 would fit"));
    EXPECT_THAT(refusalWith(7 * gibibyte), says("no precision would fit"));
}

} // namespace
} // namespace spamm
