#include "compute/core/errors.h"
#include "compute/core/norm.h"
#include "compute/core/precision.h"

#include <gmock/gmock.h>

#include <array>
#include <numbers>

namespace spamm {
namespace {

using testing::EndsWith;
using testing::ThrowsMessage;

TEST(Precision, RoundsTiesToEven)
{
    EXPECT_EQ(roundedTo(Precision::Fp16, 1 + 0x1p-11), 1.0);
    EXPECT_EQ(roundedTo(Precision::Fp16, -1 - 0x3p-11), -1 - 0x1p-9);
    EXPECT_EQ(roundedTo(Precision::Bf16, 1 + 0x3p-8), 1 + 0x1p-6);
    EXPECT_EQ(roundedTo(Precision::Tf32, 1 + 0x1p-23), 1 + 0x1p-23);
}

TEST(Precision, RoundsOnceRatherThanThroughFp32)
{
    EXPECT_EQ(roundedTo(Precision::Fp16, 1 + 0x1p-11 + 0x1p-40), 1 + 0x1p-10);
    EXPECT_EQ(roundedTo(Precision::Bf16, 1 + 0x1p-8 + 0x1p-40), 1 + 0x1p-7);
}

TEST(Precision, KeepsSubnormalsAndFlushesWhatLiesBelow)
{
    EXPECT_EQ(roundedTo(Precision::Fp16, 0x1.2p-24), 0x1p-24);
    EXPECT_EQ(roundedTo(Precision::Fp16, 0x1p-25), 0.0);
    EXPECT_EQ(roundedTo(Precision::Bf16, 0x1.2p-133), 0x1p-133);
}

TEST(Precision, RefusesAnOverflowAndNamesWhatFits)
{
    EXPECT_NO_THROW(requireFits(Precision::Fp16, 65519.0, "A"));
    EXPECT_THAT([] { requireFits(Precision::Fp16, 65520.0, "A"); },
                ThrowsMessage<InputError>(EndsWith("overflows fp16; it fits in fp32, fp64, bf16, tf32")));
    EXPECT_THAT([] { requireFits(Precision::Bf16, 1e300, "A"); }, ThrowsMessage<InputError>(EndsWith("fits in fp64")));
}

TEST(TileNorm, Has24BitsEvenOutsideTheRangeOfFp32)
{
    EXPECT_EQ(tileNormOf(2.0), static_cast<float>(std::numbers::sqrt2));
    EXPECT_EQ(tileNormOf(0x2p-600), static_cast<float>(std::numbers::sqrt2) * 0x1p-300);
    EXPECT_EQ(tileNormOf(1e-302), 0.0);
}

TEST(EuclideanNorm, SurvivesValuesWhoseSquaresDoNot)
{
    EXPECT_EQ(euclideanNorm(std::array{0x3p-900, -0x4p-900}), 0x5p-900);
    EXPECT_EQ(euclideanNorm(std::array{0x3p900, 0x4p900}), 0x5p900);
    EXPECT_EQ(euclideanNorm(std::array{0.0}), 0.0);
}

} // namespace
} // namespace spamm
