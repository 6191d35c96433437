#include "compute/io/open_source.h"
#include "compute/io/structure/open_structure.h"
#include "tests/compute/io/scratch_folder.h"

namespace spamm::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* waterXyz = "3\nwater\nO 0 0 0\nH 0.96 0 0\nH -0.24 0.93 0\n";

struct Structures : ScratchFolder {
    OpenedStructure read(const std::string& name, const std::string& text, Index rows) const
    {
        return openStructure(save(name, text), rows, {});
    }

    std::string refusalOf(const std::string& name, const std::string& text, Index rows) const
    {
        try {
            read(name, text, rows);
        } catch (const InputError& error) {
            return error.what();
        }
        return "it was read";
    }
};

TEST_F(Structures, ExtendedXyzGivesOrbitalsAndAPeriodicCell)
{
    const Structure structure = read("box.xyz",
                                     "2\r\nenergy=1 Lattice=\"10 0 0 0 10 0 0 0 10\" "
                                     "Properties=species:S:1:forces:R:3:pos:R:3:orbitals:I:1 pbc=\"T F T\"\r\n"
                                     "SI 0 0 0 0.5 0.5 0 9\r\n1 0 0 0 9.5 9.5 0 1\r\n",
                                     10)
                                    .structure;
    EXPECT_THAT(structure.firstRows, ElementsAre(0, 9, 10));
    EXPECT_THAT(structure.species, ElementsAre("Si", "H"));
    EXPECT_DOUBLE_EQ(structure.distance(0, 1), std::hypot(1.0, 9.0));
}

TEST_F(Structures, PlainXyzTakesTheOneBasisSetThatFits)
{
    EXPECT_THAT(read("w.xyz", waterXyz, 6).structure.firstRows, ElementsAre(0, 4, 5, 6));
    EXPECT_THAT(read("w.xyz", waterXyz, 9).structure.firstRows, ElementsAre(0, 3, 6, 9));
    EXPECT_THAT(read("w.xyz", waterXyz, 24).notes, ElementsAre(HasSubstr("def2-SVP")));
    EXPECT_FALSE(read("w.xyz", waterXyz, 3).structure.isPeriodic());
    EXPECT_THAT(read("w.xyz", std::string(waterXyz) + waterXyz, 3).notes,
                ElementsAre(HasSubstr("only the first 3 atoms")));
    EXPECT_THAT(refusalOf("w.xyz", waterXyz, 100), HasSubstr("none of the usual basis sets"));
    EXPECT_THAT(refusalOf("oh.xyz", "2\n\nO 0 0 0\nH 1 0 0\n", 6), HasSubstr("both as in a Hessian and as in GFN1"));
}

TEST_F(Structures, DamagedXyzIsRefusedWithItsLine)
{
    EXPECT_THAT(refusalOf("a.xyz", "O 0 0 0\n", 1), HasSubstr("number of its atoms"));
    EXPECT_THAT(refusalOf("a.xyz", "2\n\nO 0 0 0\n", 2), HasSubstr("ends after 1 of its 2 atoms"));
    EXPECT_THAT(refusalOf("a.xyz", "1\n\nO 0 0\n", 1), HasSubstr("this line has 3"));
    EXPECT_THAT(refusalOf("a.xyz", "1\n\nO 0 nan 0\n", 1), HasSubstr("3"));
    EXPECT_THAT(refusalOf("a.xyz", "1\nLattice=\"1 2\"\nO 0 0 0\n", 1), HasSubstr("nine numbers"));
    EXPECT_THAT(refusalOf("a.xyz", "1\nProperties=species:S:1:pos:R:3:orbitals:I:1\nO 0 0 0 4\n", 5),
                HasSubstr("have 4 rows, but the matrix has 5"));
}

TEST_F(Structures, ATableHasAPointInEachLineOrColumn)
{
    const Position last{7.5, 8.5, 0.0};
    EXPECT_EQ(read("p.csv", "x,y\n1.5,2\n3,4\n5,6\n7.5,8.5\n", 4).structure.positions.back(), last);
    EXPECT_EQ(read("p.txt", "1.5 3 5 7.5\n2 4 6 8.5\n", 4).structure.positions.back(), last);
    EXPECT_THAT(refusalOf("p.csv", "1.5,2\n3,4\n5,6\n", 7), HasSubstr("7 rows"));
}

TEST_F(Structures, OfABoxPutEveryCouplingWithinItsCutOff)
{
    for (const auto& [spec, cutOff] : {std::pair("water:cells=3x3x3", 11.5), {"graphene:cells=3x3x1", 5.0}}) {
        const SourcePtr fock = openSource(spec, {}, {}).source;
        const Structure structure = openStructure(spec, fock->rows(), {}).structure;
        const SparseGrid<double> entries = fock->nonzeros(0.0, {});
        for (Index row = 0; row < entries.rows(); row += 37) {
            for (const Index col : entries.row(row).cols) {
                ASSERT_LT(structure.distance(structure.siteOf(row), structure.siteOf(col)), cutOff) << spec;
            }
        }
    }
}

} // namespace
} // namespace spamm::test
