#include "compute/io/open_source.h"
#include "compute/sources/generators/box_spec.h"
#include "tests/support/eigenproblems.h"

#include <gmock/gmock.h>

#include <numeric>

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

/// The band energies are from Bloch's theorem, with SciPy's eigensolver.
TEST(Box, HasTheBandEnergyOfItsMaterial)
{
    for (const auto& [text, bandEnergy] : {std::pair("water:cells=2x1x1", -156.48454029172726),
                                           {"water:cells=2x1x1,basis=svp", -404.877280744289},
                                           {"silicon:cells=2x1x1", -47.67771169671711},
                                           {"graphene:cells=2x1x1", -72.71094947702767}}) {
        const BoxSpec box = parseBoxSpec(text);
        const auto read = [&](BoxSpec::Matrix matrix) {
            return readAll(*openSource(toText(box.with(matrix)), {}, {}).source);
        };
        const Matrix overlap = read(BoxSpec::Matrix::Overlap);
        const std::vector<double> energies =
            exactOrbitals(read(BoxSpec::Matrix::Fock), box.material.isOrthogonal ? nullptr : &overlap, box.occupied())
                .energies;
        EXPECT_NEAR(std::reduce(energies.begin(), energies.begin() + box.occupied()), bandEnergy, 1e-8) << text;
        EXPECT_EQ(std::ranges::count(overlap.cells(), 0.0) == overlap.rows() * (overlap.rows() - 1),
                  box.material.isOrthogonal)
            << text;
    }
}

class EachBox : public testing::TestWithParam<const char*> {};

INSTANTIATE_TEST_SUITE_P(Materials, EachBox,
                         testing::Values("water:cells=5x1x2", "water:cells=9x1x1,basis=svp", "silicon:cells=4x1x2",
                                         "graphene:cells=4x2x1"));

TEST_P(EachBox, IsSymmetricAndHasNoEntryOutsideItsOccupiedTiles)
{
    const SourcePtr source = openSource(GetParam(), {}, {}).source;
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
    EXPECT_LT(occupied, whole.rows() / 16 * (whole.cols() / 16) / 2);
}

TEST(Box, ReadsItsOwnTextAndNamesWhatIsWrongWithOthers)
{
    EXPECT_EQ(toText(parseBoxSpec("water:cells=3x3x3")), "water:cells=3,matrix=fock");
    EXPECT_EQ(toText(parseBoxSpec("water:matrix=overlap, cells=8x1x2")), "water:cells=8x1x2,matrix=overlap");
    EXPECT_EQ(parseBoxSpec("water:cells=2").occupied(), 1024);
    EXPECT_EQ(toText(parseBoxSpec("water:basis=svp,cells=2")), "water:cells=2,basis=svp,matrix=fock");
    EXPECT_EQ(toText(parseBoxSpec("water:basis=xtb,cells=2")), "water:cells=2,matrix=fock");
    EXPECT_EQ(toText(parseBoxSpec("graphene:cells=3")), "graphene:cells=3x3x1,matrix=fock");
    EXPECT_EQ(toText(parseBoxSpec("graphene:cells=3x3x3")), "graphene:cells=3x3x3,matrix=fock");
    EXPECT_FALSE(isBoxSpec("silicon") || isBoxSpec("silicon.npz:fock"));
    for (const auto& [settings, cause] : {std::pair("matrix=fock", "give the size"),
                                          {"cells=2x2", "or three"},
                                          {"cells=0", "from 1 up"},
                                          {"cells=1.5", "whole number"},
                                          {"cells=99999999999", "at most"},
                                          {"cells=1,matrix=density", "fock or overlap"},
                                          {"cells=1,basis=sp3", "xtb or svp"},
                                          {"n=192", "unknown setting 'n'"}}) {
        const std::string text = settings;
        EXPECT_THAT([&] { water(text); }, testing::ThrowsMessage<InputError>(testing::HasSubstr(cause)));
    }
}

} // namespace
} // namespace spamm::test
