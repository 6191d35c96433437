#include "compute/io/numpy/npy.h"
#include "tests/compute/io/scratch_folder.h"
#include "tests/support/test_data.h"

#include <fmt/format.h>

#include <numeric>

namespace spamm::test {
namespace {

using namespace std::string_view_literals;
using testing::HasSubstr;

struct Numpy : ScratchFolder {
    static std::string fixture(std::string_view name)
    {
        return dataFile(fmt::format("tests/compute/io/data/{}", name));
    }
    static Rows fixtureMatrix() { return {{0, 1.5, 0, 0}, {-2, 0, 0, 0.25}, {0, 0, 0, 0}}; }

    /// In version 2 of the format; the fixtures are in version 1.
    std::string saveArray(std::string_view dtype, std::string_view shape, std::string_view elements) const
    {
        const std::string header = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}}}\n", dtype, shape);
        const std::string versionAndLength{2, 0, static_cast<char>(header.size()), 0, 0, 0};
        return save("array.npy", "\x93NUMPY" + versionAndLength + header + std::string(elements));
    }
};

TEST_F(Numpy, ReadsEveryKindOfElement)
{
    EXPECT_EQ(read(saveArray("'|b1'", "(1, 2)", "\1\0"sv)), (Rows{{1, 0}}));
    EXPECT_EQ(read(saveArray("'|i1'", "(1, 1)", "\xFE")), (Rows{{-2}}));
    EXPECT_EQ(read(saveArray("'<u2'", "(1, 1)", "\xFE\xFF")), (Rows{{65534}}));
    EXPECT_EQ(read(saveArray("'>i4'", "(1L, 1L)", "\xFF\xFF\xFE\0"sv)), (Rows{{-512}}));
    EXPECT_EQ(read(saveArray("'<i8'", "(1, 1)", "\0\0\0\0\1\0\0\0"sv)), (Rows{{0x1p32}}));
    EXPECT_EQ(read(saveArray("'>f4'", "(1, 1)", "\x3F\xC0\0\0"sv)), (Rows{{1.5}}));
    EXPECT_EQ(read(saveArray("'<f2'", "(3, 1)", "\xFF\x7B\1\0\0\xC1"sv)), (Rows{{65504}, {0x1p-24}, {-2.5}}));
}

TEST_F(Numpy, RefusesWhatIsNoMatrix)
{
    EXPECT_THAT(refusalOf(saveArray("'<c32'", "(1, 1)", "12345678")), HasSubstr("up to 64 bits"));
    EXPECT_THAT(refusalOf(saveArray("'|O'", "(1, 1)", "pickle")), HasSubstr("dtype"));
    EXPECT_THAT(refusalOf(saveArray("[('x', '<f4')]", "(1, 1)", "1234")), HasSubstr("structured"));
    EXPECT_THAT(refusalOf(saveArray("'|u1'", "(2,)", "12")), HasSubstr("shape (2)"));
    EXPECT_THAT(refusalOf(saveArray("'|u1'", "(0, 3)", "")), HasSubstr("empty"));
    EXPECT_THAT(refusalOf(saveArray("'<f2'", "(1, 2)", "\0\0\0\xFC"sv)), HasSubstr("[0, 1] is not a finite"));
}

TEST_F(Numpy, RefusesDamagedFiles)
{
    EXPECT_THAT(refusalOf(saveArray("'|u1'", "(2, 2)", "123")), HasSubstr("truncated"));
    EXPECT_THAT(refusalOf(saveArray("'|u1'", "(9000000, 9000000)", "123")), HasSubstr("truncated"));
    EXPECT_THAT(refusalOf(saveArray("'|u1'", "(1, 2)", "123")), HasSubstr("more bytes follow"));
    EXPECT_THAT(refusalOf(saveArray("'|u1'", "(-1, 2)", "")), HasSubstr("impossible shape"));
    EXPECT_THAT(refusalOf(save("text.npy", "1,2\n")), HasSubstr("not a NumPy"));
}

TEST_F(Numpy, PutsATensorInFortranOrderIntoCOrder)
{
    Tensor expected{{2, 1, 3, 4}, std::vector<double>(24)};
    std::iota(expected.values.begin(), expected.values.end(), 0.0);
    EXPECT_EQ(readNpy(fixture("tensor_fortran_f4.npy"), {}), expected);
}

TEST_F(Numpy, WritesTheBytesThatNumpyWrites)
{
    const Tensor matrix = readNpy(fixture("matrix_f8.npy"), {});
    writeNpy(pathOf("copy.npy"), matrix, {});
    EXPECT_EQ(contentsOf(pathOf("copy.npy")), contentsOf(fixture("matrix_f8.npy")));
}

TEST_F(Numpy, WritesTensorsOfAnyRank)
{
    for (const Tensor& tensor : {Tensor{{}, {3}}, Tensor{{2}, {1, -1}}, Tensor{{1, 2, 1, 2}, {1, 2, 3, 4}}}) {
        writeNpy(pathOf("tensor.npy"), tensor, {});
        EXPECT_EQ(readNpy(pathOf("tensor.npy"), {}), tensor);
    }
}

TEST_F(Numpy, ReadsScipysSparseFormatsAsSparse)
{
    for (const char* name : {"csr.npz", "csc.npz", "coo.npz"}) {
        const SourcePtr source = openSource(fixture(name), {}, {}).source;
        EXPECT_EQ(rowsOf(*source), fixtureMatrix()) << name;
        EXPECT_TRUE(source->isSparse()) << name;
    }
}

TEST_F(Numpy, ReadsTheOnlyArrayOfAnArchive)
{
    EXPECT_EQ(read(fixture("one_array.npz")), fixtureMatrix());
    EXPECT_THAT(refusalOf(fixture("two_arrays.npz")), HasSubstr("several matrices"));
}

TEST_F(Numpy, RefusesUnsoundArchives)
{
    EXPECT_THAT(refusalOf(fixture("bad_index.npz")), HasSubstr("indices.npy holds 2"));
    EXPECT_THAT(refusalOf(fixture("bad_pointers.npz")), HasSubstr("indptr.npy"));
    EXPECT_THAT(refusalOf(save("cut.npz", contentsOf(fixture("csr.npz")).substr(0, 300))), HasSubstr("truncated"));
}

TEST_F(Numpy, NoticesAFlippedBitByTheChecksum)
{
    std::string archive = contentsOf(fixture("csc.npz"));
    const std::size_t oneAndAHalf = archive.find("\0\0\0\0\0\0\xF8\x3F"sv);
    ASSERT_NE(oneAndAHalf, std::string::npos);
    archive[oneAndAHalf] = 1;
    EXPECT_THAT(refusalOf(save("flipped.npz", archive)), HasSubstr("damaged"));
}

} // namespace
} // namespace spamm::test
