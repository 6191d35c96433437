#include "compute/core/errors.h"
#include "compute/sources/generators/generated_source.h"
#include "tests/compute/sources/occupancy.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <map>

namespace spamm {
namespace {

using testing::ElementsAre;

Grid<double> entriesOf(std::string_view spec)
{
    return readAll(GeneratedSource(parseGeneratorSpec(spec)));
}

TEST(Generator, FollowsItsFormula)
{
    EXPECT_THAT(entriesOf("exp:rows=2,cols=3,c=4,v=0.5").cells(), ElementsAre(4, 2, 1, 2, 4, 2));
    EXPECT_THAT(entriesOf("alg:rows=3,cols=1,c=10,v=2").cells(), ElementsAre(10, 5, 2));
    EXPECT_THAT(entriesOf("ones:n=2").cells(), ElementsAre(1, 1, 1, 1));
    EXPECT_THAT(entriesOf("exp:rows=1,cols=2").cells(), ElementsAre(1, 0.9));
    EXPECT_THAT(entriesOf("alg:rows=1,cols=2").cells(), ElementsAre(0.1, 0.05));
}

TEST(Generator, NoiseFillsItsRangeAndSignsAreBalanced)
{
    const Grid<double> noisy = entriesOf("ones:n=100,noise=0.25");
    const auto [smallest, largest] = std::ranges::minmax(noisy.cells());
    EXPECT_THAT(smallest, testing::AllOf(testing::Gt(0.75), testing::Lt(0.751)));
    EXPECT_THAT(largest, testing::AllOf(testing::Gt(0.999), testing::Le(1.0)));

    const Grid<double> signs = entriesOf("ones:n=100,signs=random");
    EXPECT_NEAR(static_cast<double>(std::ranges::count(signs.cells(), -1.0)), 5000, 200);
    EXPECT_NE(signs, transposed(signs));
    EXPECT_NE(signs, entriesOf("ones:n=100,signs=random,seed=1"));
}

TEST(Generator, AnyBlockMatchesTheWhole)
{
    const GeneratedSource source(parseGeneratorSpec("exp:rows=40,cols=50,noise=1,signs=random,seed=7"));
    const Grid<double> whole = readAll(source);
    for (const Block block : {Block{30, 2, 7, 5}, Block{1, 40, 3, 10}, Block{10, 8, 9, 9}}) {
        Grid<double> part(block.rows, block.cols + 1);
        source.read(block, part.cells().data(), part.cols());
        for (Index row = 0; row < block.rows; ++row) {
            EXPECT_TRUE(std::ranges::equal(part.row(row).first(block.cols),
                                           whole.row(block.row + row).subspan(block.col, block.cols)));
        }
    }
}

TEST(Generator, KnowsWhereItHasUnderflowed)
{
    // 2^-1074 is the last double, and 2^-24 the last fp16.
    const GeneratedSource source(parseGeneratorSpec("exp:n=2000,v=0.5"));
    EXPECT_THAT(source.occupiedTiles(0, TileSize::T16, Precision::Fp64), ElementsAre(Interval{0, 69}));
    EXPECT_THAT(source.occupiedTiles(10, TileSize::T16, Precision::Fp16), ElementsAre(Interval{8, 5}));
    EXPECT_THAT(GeneratedSource(parseGeneratorSpec("exp:n=99,c=0")).occupiedTiles(1, TileSize::T16, Precision::Fp64),
                testing::IsEmpty());
}

TEST(Generator, LeavesOutExactlyTheTilesThatRoundToZero)
{
    for (const char* spec : {"exp:rows=300,cols=700,v=0.3", "exp:rows=700,cols=130,v=0.01", "alg:n=200,c=1e-6,v=1"}) {
        const GeneratedSource source(parseGeneratorSpec(spec));
        for (const Precision precision : entryPrecisions) {
            for (const TileSize tile : allTileSizes) {
                const test::Occupancy found = test::occupancyOf(source, tile, precision);
                EXPECT_EQ(found.survivorsOutside, 0) << spec;
                EXPECT_EQ(found.tilesWithoutSurvivors, 0) << spec;
                EXPECT_EQ(source.entriesLeftOut(tile, precision), found.nonzerosOutside) << spec;
            }
        }
    }
}

TEST(GeneratorSpec, TextRoundTrips)
{
    for (const std::string_view text :
         {"exp:n=8", "ones:n=3,noise=0.1",
          "alg:rows=2,cols=9,c=1e-30,v=3,signs=random,noise=0.5,seed=18446744073709551615"}) {
        EXPECT_EQ(toText(parseGeneratorSpec(text)), text);
    }
}

TEST(GeneratorSpec, RefusalsNameTheCause)
{
    const std::map<std::string_view, std::string> cases{
        {"exp:", "give the size"},
        {"exp:rows=4", "give the size"},
        {"exp:n=4,rows=4", "give the size"},
        {"exp:n=4,n=5", "twice"},
        {"exp:n=4.5", "whole number"},
        {"exp:n=0", "size must be"},
        {"exp:n=4,v=0,9", "decimals take a point"},
        {"exp:n=4,w=1", "unknown setting 'w'"},
        {"ones:n=4,c=2", "unknown setting 'c'"},
        {"exp:n=4,noise=2", "noise must be"},
        {"exp:n=4,c=nan", "finite"},
        {"exp:n=4000,v=2", "v must be below 1"},
    };
    for (const auto& refusal : cases) {
        EXPECT_THAT([&] { entriesOf(refusal.first); },
                    testing::ThrowsMessage<InputError>(testing::HasSubstr(refusal.second)));
    }
}

} // namespace
} // namespace spamm
