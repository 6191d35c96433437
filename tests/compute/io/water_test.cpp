#include "compute/io/open_source.h"
#include "compute/sources/generators/water_box.h"
#include "tests/support/eigenproblems.h"

#include <gmock/gmock.h>

namespace spamm::test {
namespace {

SourcePtr water(const std::string& settings)
{
    return openSource("water:" + settings, {}, {}).source;
}

TEST(Water, HasTheGapOfItsCalculation)
{
    const Matrix overlap = readAll(*water("cells=2x1x1,matrix=overlap"));
    const std::vector<double> energies = exactOrbitals(readAll(*water("cells=2x1x1")), &overlap, 256).energies;
    EXPECT_NEAR(energies[256] - energies[255], 0.349, 0.002);
    EXPECT_NEAR(overlap(100, 100), 1.0, 1e-6);
}

TEST(Water, IsSymmetricAndHasNoEntryOutsideItsOccupiedTiles)
{
    const SourcePtr source = water("cells=5x1x2");
    const Matrix whole = readAll(*source);
    Index occupied = 0;
    for (Index top = 0; top < whole.rows(); top += 16) {
        Matrix strip(16, whole.cols());
        for (const Interval& run : source->occupiedTiles(top / 16, TileSize::T16, Precision::Fp64)) {
            source->read({top, 16 * run.first, 16, 16 * run.count}, &strip(0, 16 * run.first), strip.cols());
            occupied += run.count;
        }
        for (Index row = 0; row < 16; ++row) {
            for (Index col = 0; col < whole.cols(); ++col) {
                ASSERT_EQ(strip(row, col), whole(col, top + row)) << top + row << ", " << col;
            }
        }
    }
    EXPECT_LT(occupied, 120 * 120 / 2);
}

TEST(Water, ReadsItsOwnTextAndNamesWhatIsWrongWithOthers)
{
    EXPECT_EQ(toText(parseWaterSpec("water:cells=3x3x3")), "water:cells=3,matrix=fock");
    EXPECT_EQ(toText(parseWaterSpec("water:matrix=overlap, cells=8x1x2")), "water:cells=8x1x2,matrix=overlap");
    EXPECT_EQ(parseWaterSpec("water:cells=2").occupied(), 1024);
    for (const auto& [settings, cause] : {std::pair("matrix=fock", "give the size"),
                                          {"cells=2x2", "or three"},
                                          {"cells=0", "from 1 up"},
                                          {"cells=1.5", "whole number"},
                                          {"cells=99999999999", "at most"},
                                          {"cells=1,matrix=density", "fock or overlap"},
                                          {"n=192", "unknown setting 'n'"}}) {
        const std::string text = settings;
        EXPECT_THAT([&] { water(text); }, testing::ThrowsMessage<InputError>(testing::HasSubstr(cause)));
    }
}

} // namespace
} // namespace spamm::test
