#include "tests/compute/io/scratch_folder.h"

#include <array>

namespace spamm::test {
namespace {

using namespace std::string_view_literals;
using testing::Contains;
using testing::HasSubstr;
using Format = ReadOptions::Format;
using IndexBase = ReadOptions::IndexBase;

/// One program's way to write [[1.5, -2, 0], [0.25, 4, 0], [0, 0, 7]].
struct Writing {
    const char* name;
    const char* text;
    const char* file = "matrix.txt";
};

constexpr auto writings = std::to_array<Writing>({
    {"Cp2k", "  1  1  0.15E+001\n  1  2 -0.2E+001\n  2  1  0.25E+000\n  2  2  0.4E+001\n  3  3  0.7E+001\n",
     "S-1_0.csr"},
    {"Dftb", "#  REAL  NALLORB  NKPOINT\n  T  3  1\n#  IKPOINT\n  1\n# MATRIX\n1.5 -2 0\n.25 4 0\n0 0 7\n"},
    {"XtbHessian", "$hessian  \n 1.5 -2.0\n 0.0\n 0.25 4.0\n 0.0\n 0.0 0.0\n 7.0\n"},
    {"TurbomoleHessian", "$coord\n 0.0 0.0 0.0 h\n$hessian (projected)\n  1 1 1.5 -2.0\n  1 2 0.0\n  210 0.25 4.0\n"
                         "  211 0.0\n*** 1 0.0 0.0\n*** 2 7.0\n$end\n"},
    {"OrcaHessian", "$orca_hessian_file\n\n$hessian\n3\n  0  1\n0 1.5 -2.0\n1 0.25 4.0\n2 0.0 0.0\n  2\n0 0.0\n1 0.0\n"
                    "2 7.0\n\n$atoms\n1\n"},
    {"OctaveBesideAScalar",
     "# name: n\n# type: scalar\n3\n\n# name: A\n# type: matrix\n# rows: 3\n# columns: 3\n"
     " 1.5 -2 0\n 0.25 4 0\n 0 0 7\n\n\n# name: v\n# type: matrix\n# rows: 1\n# columns: 2\n 1 2\n"},
    {"OctaveByColumns", "# name: A\n# type: float matrix\n# ndims: 2\n 3 3\n1.5\n.25\n0\n-2\n4\n0\n0\n0\n7\n", "a.mat"},
    {"OctaveSparse", "# name: A\n# type: sparse matrix\n# nnz: 5\n# rows: 3\n# columns: 3\n"
                     "1 1 1.5\n2 1 0.25\n1 2 -2\n2 2 4\n3 3 7\n"},
    {"SizeOfASquare", "3\n1.5 -2 0\n0.25 4 0\n0 0 7\n"},
    {"SizeBelowATitle", "Overlap\n3,3,\n1.5,-2,0\n0.25,4,0\n0,0,7\n"},
    {"PyscfBlocks",
     "  #0  #1\n0 O 1s 1.5 -2.0\n0 O 2s 0.25 4.0\n1 H 1s 0.0 0.0\n  #2\n0 O 1s 0.0\n0 O 2s 0.0\n1 H 1s 7.0\n"},
    {"Cp2kBlocks", "\n OVERLAP MATRIX\n\n  1  2\n1 1 O 2s 1.5 -2.0\n2 1 O 2py 0.25 4.0\n\n3 2 H 1s 0.0 0.0\n\n  3\n"
                   "1 1 O 2s 0.0\n2 1 O 2py 0.0\n\n3 2 H 1s 7.0\n"},
});

using ProgramText = ForEachCase<Writing>;

TEST_P(ProgramText, GivesTheMatrix)
{
    EXPECT_EQ(read(save(GetParam().file, GetParam().text)), (Rows{{1.5, -2, 0}, {0.25, 4, 0}, {0, 0, 7}}));
}

INSTANTIATE_TEST_SUITE_P(, ProgramText, testing::ValuesIn(writings), byName);

struct Doubt {
    const char* name;
    std::string_view text;
    const char* message;
    const char* file = "matrix.txt";
};

constexpr auto doubts = std::to_array<Doubt>({
    {"Triplets", "0 0 1.5\n0 1 2\n1 0 3\n1 1 4\n", "--format triplets"},
    {"TripletsOfWholeNumbers", "i,j,v\n1,1,2\n1,2,1\n2,1,1\n2,2,2\n", "--format triplets"},
    {"TripletsBelowASize", "2 2\n1 1 1.5\n1 2 2\n2 1 3\n2 2 4\n", "--format triplets"},
    {"Cp2kTriangle", "1 1 1.0\n1 2 0.5\n2 2 1.0\n", "--symmetry symmetric", "S.csr"},
    {"Cp2kComplex", "1 1 1.0 0.0\n", "complex", "S.csr"},
    {"Cp2kBinary", "\x10\0\0\0\1\0\0\0"sv, "BINARY F", "S.csr"},
    {"DftbComplex", "#  REAL  NALLORB  NKPOINT\n  F  1  1\n# MATRIX\n1 0\n", "complex"},
    {"DftbCutShort", "#  REAL  NALLORB  NKPOINT\n  T  2  1\n# MATRIX\n1 0\n", "expected the 4 values"},
    {"HessianCutShort", "$hessian\n1.0 2.0\n3.0\n4.0\n", "square"},
    {"OctaveTwice",
     "# name: A\n# type: diagonal matrix\n# rows: 2\n# columns: 2\n1\n2\n"
     "# name: A\n# type: diagonal matrix\n# rows: 2\n# columns: 2\n3\n4\n",
     "A (2×2), A-2 (2×2)"},
    {"OctaveComplex", "# name: A\n# type: complex matrix\n# rows: 1\n# columns: 1\n (1,2)\n", "complex"},
    {"OctaveCutShort", "# name: A\n# type: matrix\n# rows: 2\n# columns: 2\n 1 2\n", "has fewer"},
    {"WrongSize", "3\n1 2\n3 4\n", "declares 3×3, but 2 rows of 2"},
    {"SizeOrRow", "2 2\n1 0\n0 1\n", "--skip-lines 1"},
    {"SizeAboveOneColumn", "2\n1.5\n2\n3\n4\n", "by rows or by columns"},
    {"BlocksOfATriangle", " 1 2\n1 1.0\n2 0.5 1.0\n3 0.1 0.5\n 3\n3 1.0\n", "blocks of columns"},
    {"BlocksCutShort", "#0 #1\n0 1.0 2.0\n1 3.0 4.0\n#2\n0 5.0\n", "the first has 2 rows"},
    {"BlocksWithoutHeadings", "1 .5\n2 .1\n3 .2\n\n1 .3\n2 .4\n3 .6\n", "blocks of columns"},
    {"BlocksOfMatlab", "  Columns 1 through 3\n\n1 2 3\n\n  Columns 4 through 6\n\n4 5 6\n", "blocks of columns"},
    {"HarwellBoeing", "Title\n 3 1 1 1\nRUA 1 1 1 0\n(2I3) (1I3) (1E9.2)\n 1 2\n 1\n 1.0\n", "Harwell-Boeing"},
    {"Safetensors", "\2\0\0\0\0\0\0\0{}"sv, "safetensors"},
    {"Utf16WithoutAMark", "1\0,\0002\0"sv, "UTF-16"},
    {"Pickle", "\x80\4\x95", "pickle"},
    {"ComplexOfNumpy", " (1.0e+00+2.0e+00j)  (3.0e+00-1.0e+00j)\n", "complex"},
    {"ComplexOfMatlab", "   1.0000 + 2.0000i   3.0000 - 1.0000i\n", "complex"},
    {"ComplexOfFortran", "  (  1.0 ,  2.0 )  ( 3.0 , 4.0 )\n", "complex"},
    {"ComplexLaterOn", "a,b\n1,2\n3+4i,5\n", "line 3: column 1: \"3+4i\" is complex"},
    {"MisspeltBanner", "%%MatrixMarkt matrix coordinate real symmetric\n2 2 1\n2 1 6\n", "no banner", "a.mtx"},
});

using DoubtfulText = ForEachCase<Doubt>;

TEST_P(DoubtfulText, IsRefusedWithItsCause)
{
    const std::string path = save(GetParam().file, GetParam().text);
    EXPECT_THAT(refusalOf(path).substr(path.size()), HasSubstr(GetParam().message));
}

INSTANTIATE_TEST_SUITE_P(, DoubtfulText, testing::ValuesIn(doubts), byName);

using Text = ScratchFolder;

TEST_F(Text, ABannerWithStraySpacesKeepsItsTriangle)
{
    for (const std::string banner : {"%%Matrix Market matrix coordinate real symmetric",
                                     "%%MatrixMarket\u00A0matrix\u00A0coordinate real\u00A0symmetric"}) {
        EXPECT_EQ(read(save("a.txt", banner + "\n2 2 1\n2 1 6\n")), (Rows{{0, 6}, {6, 0}}));
    }
}

TEST_F(Text, APointBesideADecimalCommaMayGroupThousands)
{
    EXPECT_THAT(refusalOf(save("a.csv", "4.000;5\n"), {.decimalComma = true}), HasSubstr("\"4.000\" would group"));
    EXPECT_EQ(read(save("b.csv", "4.000;0.5\n"), {.decimalComma = true}), (Rows{{4, 0.5}}));
}

TEST_F(Text, ASizeLineMayBeAsLongAsARow)
{
    EXPECT_EQ(read(save("a.txt", "2 2\n1.5 0\n0 1\n")), (Rows{{1.5, 0}, {0, 1}}));
    EXPECT_EQ(read(pathOf("a.txt"), {.format = Format::Table}).size(), 3);
}

TEST_F(Text, ASymmetricMatrixMayFollowItsSizeValueByValue)
{
    for (const char* text : {"  2\n1.5\n-2\n-2\n4\n", "2 2\n1.5\n-2\n-2\n4\n", "2\n1.5 -2 -2 4\n"}) {
        EXPECT_EQ(read(save("a.dat", text)), (Rows{{1.5, -2}, {-2, 4}})) << text;
    }
    EXPECT_EQ(read(save("a.dat", "2\n1\n0.3\n0.30000000000000004\n1\n")), (Rows{{1, 0.3}, {0.1 + 0.2, 1}}));
    EXPECT_EQ(read(pathOf("a.dat"), {.format = Format::Table}).size(), 5);
    EXPECT_THAT(refusalOf(save("a.dat", "2\n1.5\n-2\n3\n4\n")), HasSubstr("elements (2, 1) and (1, 2) differ"));
    EXPECT_THAT(refusalOf(save("a.dat", "3\n1.5\n2\n3\n4\n5\n6\n")), HasSubstr("one triangle"));
}

TEST_F(Text, ThreeColumnsThatAreNoPositionsStayATable)
{
    const OpenedSource opened = openSource(save("a.txt", "1 2 3\n4 5 6\n7 8 9\n10 11 12\n"), {}, {});
    EXPECT_EQ(opened.source->rows(), 4);
    EXPECT_THAT(opened.notes, Contains(HasSubstr("--format triplets")));
    EXPECT_EQ(read(save("b.txt", "0 0 1.5\n0 1 2\n1 0 3\n1 1 4\n"), {.format = Format::Table}).size(), 4);
}

TEST_F(Text, TripletsCountFromTheirBase)
{
    const std::string path = save("a.csv", "row,col,value\n1,2,1.5\n2,1,3\n1,2,1\n");
    EXPECT_EQ(read(path, {.format = Format::Triplets}), (Rows{{0, 2.5}, {3, 0}}));
    EXPECT_EQ(read(path, {.format = Format::Triplets, .indexBase = IndexBase::Zero}),
              (Rows{{0, 0, 0}, {0, 0, 2.5}, {0, 3, 0}}));

    const std::string fromZero = save("b.txt", "0.0e+00 0.0e+00 5\n");
    EXPECT_EQ(read(fromZero, {.format = Format::Triplets}), (Rows{{5}}));
    EXPECT_THAT(refusalOf(fromZero, {.format = Format::Triplets, .indexBase = IndexBase::One}), HasSubstr("is 0"));
    EXPECT_THAT(refusalOf(save("c.txt", "1 1.5 2\n"), {.format = Format::Triplets}), HasSubstr("whole numbers"));
}

TEST_F(Text, ATriangleOfTripletsTakesItsSymmetry)
{
    const std::string path = save("a.txt", "1 2 3\n");
    EXPECT_EQ(read(path, {.format = Format::Triplets, .symmetry = Symmetry::General}), (Rows{{0, 3}}));
    EXPECT_EQ(read(path, {.format = Format::Triplets, .symmetry = Symmetry::Symmetric}), (Rows{{0, 3}, {3, 0}}));
    EXPECT_EQ(read(path, {.format = Format::Triplets, .symmetry = Symmetry::Skew}), (Rows{{0, 3}, {-3, 0}}));
}

TEST_F(Text, TripletsMayFollowTheirSize)
{
    for (const std::string size : {"2 2 1\n", "2 2\n", "2\n", "2 1\n"}) {
        EXPECT_EQ(read(save("a.txt", size + "1 1 0.5\n"), {.format = Format::Triplets}), (Rows{{0.5, 0}, {0, 0}}))
            << size;
    }
    EXPECT_THAT(refusalOf(save("b.txt", "2 2\n3 3 1\n"), {.format = Format::Triplets}), HasSubstr("declares 2×2"));
}

} // namespace
} // namespace spamm::test
