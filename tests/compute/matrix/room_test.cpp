#include "compute/lab/studies/bench/benchmark.h"
#include "compute/matrix/guards/tile_room.h"
#include "tests/support/forwarding_device.h"
#include "tests/support/matrices.h"

#include <gmock/gmock.h>

namespace spamm::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// The CPU, claiming to have only so much room, in which no dense product fits.
class CrampedDevice final : public ForwardingDevice {
public:
    explicit CrampedDevice(Index room) : m_room(room) {}

    Storage storage(TileSize tile) const override { return {tile, m_room, "host"}; }

    std::unique_ptr<DenseProduct> dense(const DeviceMatrix& /*a*/, const DeviceMatrix& /*b*/,
                                        const Progress& /*progress*/) const override
    {
        return nullptr;
    }

private:
    Index m_room;
};

Measurement withRoom(Index room, const Problem& problem)
{
    return {std::make_shared<const Analysis>(std::make_shared<const CrampedDevice>(room), problem, Progress()), {}};
}

/// A and B take 1.2 MiB together, and C takes 8.6.
struct LargeResult : testing::Test {
    static constexpr Index little = Index{3} << 20;
    static constexpr Index plenty = Index{1} << 30;

    Problem problem = problemOf(decaying(1500, 90, 9.0, 1), decaying(90, 1500, 6.0, 2));
};

TEST_F(LargeResult, IsMeasuredInPanelsAsItIsWhole)
{
    for (const Measure measure : {Measure::Exact, Measure::Probe}) {
        const MultiplyOptions options{.threshold = 1e-3, .drop = 0.5, .measure = measure, .mapErrors = true};
        const ProductOutcome whole = withRoom(plenty, problem).multiply(options, {});
        const ProductOutcome inPanels = withRoom(little, problem).multiply(options, {});
        const MeasuredError wanted = whole.error.value_or(MeasuredError());
        const MeasuredError found = inPanels.error.value_or(MeasuredError());
        ASSERT_GT(whole.figures.dropError, 0.0);
        EXPECT_LT(inPanels.peakBytes, whole.peakBytes);
        EXPECT_EQ(inPanels.figures.storedTiles, whole.figures.storedTiles);
        EXPECT_NEAR(inPanels.figures.dropError, whole.figures.dropError, 1e-12);
        EXPECT_NEAR(found.frobenius, wanted.frobenius, 1e-12);
        EXPECT_TRUE(found.perTile == wanted.perTile);
    }
}

TEST_F(LargeResult, IsHeldWholeWhereItMustBeKept)
{
    const auto resultWith = [&](Index room) {
        return readAll(*withRoom(room, problem).multiply({.keepResult = true}, {}).result);
    };
    EXPECT_TRUE(resultWith(little) == resultWith(plenty));
}

TEST_F(LargeResult, IsTimedWithoutASpeedupWhereDenseDoesNotFit)
{
    Measurement measurement = withRoom(little, problem);
    const Benchmark benchmark = benchmarkOf(measurement, std::array{Cut::ratio(1)}, {}, {});
    EXPECT_EQ(benchmark.denseSeconds, std::nullopt);
    EXPECT_EQ(benchmark.points.at(0).speedup, std::nullopt);
    EXPECT_LT(benchmark.points.at(0).errorRelative.value_or(1.0), 1e-6);
}

TEST(TileRoom, ScatteredEntriesAreRefusedWithTheNeedTheRoomAndTheRemedy)
{
    Matrix scattered(512, 512);
    for (Index tile = 0; tile < 256; ++tile) {
        scattered(tile / 16 * 32, tile % 16 * 32) = 1.0;
    }
    const SourcePtr source = sparseSourceOf(scattered);
    EXPECT_NO_THROW(requireRoomForTiles(CrampedDevice(Index{1} << 20), {source, source}));
    EXPECT_THAT([&] { requireRoomForTiles(CrampedDevice(Index{1} << 19), {source, source}); },
                ThrowsMessage<InputError>(AllOf(HasSubstr("need 1 MiB"), HasSubstr("0.5 MiB are free"),
                                                HasSubstr("fp16 or bf16 would fit"), HasSubstr("--reorder"))));
}

/// A diagonal matrix of a billion rows.
class VastDiagonal final : public MatrixSource {
public:
    VastDiagonal() : MatrixSource("vast", Index{1} << 30, Index{1} << 30) {}

    void read(const Block& /*block*/, double* /*out*/, Index /*stride*/) const override { ADD_FAILURE(); }
    bool isSparse() const override { return true; }

    std::vector<Interval> occupiedTiles(Index tileRow, TileSize /*tile*/, Precision /*precision*/) const override
    {
        ++rowsSeen;
        return {{tileRow, 1}};
    }

    mutable std::atomic<Index> rowsSeen = 0;
};

TEST(TileRoom, ASystemThatIsFarTooLargeIsRefusedAfterAFewRowsAndWithoutAdviceToNarrowIt)
{
    const auto vast = std::make_shared<const VastDiagonal>();
    EXPECT_THAT(
        [&] { requireRoomToIterate(CrampedDevice(Index{1} << 26), {vast, vast, TileSize::T32, Precision::Fp64}); },
        ThrowsMessage<InputError>(AllOf(HasSubstr("need about 256 GiB"), testing::Not(HasSubstr("would fit")))));
    EXPECT_LT(vast->rowsSeen, 10'000);
}

TEST(TileRoom, DenseOperandsThatDoNotFitNameAPrecisionThatWould)
{
    const SourcePtr ones = generated("ones:n=512");
    EXPECT_THAT([&] { withRoom(Index{1} << 20, {ones, ones, TileSize::T32, Precision::Fp64}); },
                ThrowsMessage<MemoryError>(HasSubstr("fp32 would fit")));
}

} // namespace
} // namespace spamm::test
