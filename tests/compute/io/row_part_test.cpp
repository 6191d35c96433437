#include "compute/io/numpy/npy_header.h"
#include "compute/sources/complex_source.h"
#include "tests/compute/io/scratch_folder.h"
#include "tests/support/test_data.h"

#include <fmt/format.h>

#include <numeric>

namespace spamm::test {
namespace {

struct PartOfRows : ScratchFolder {
    /// Its numbers count from 1.
    std::string saveArray(bool isComplex, bool fortranOrder, const std::vector<Index>& shape) const
    {
        std::vector<double> values(
            std::reduce(shape.begin(), shape.end(), Index{isComplex ? 2 : 1}, std::multiplies()));
        std::iota(values.begin(), values.end(), 1.0);
        std::string bytes = npyPreamble(isComplex ? "c16" : "f8", shape);
        bytes.replace(bytes.find("False"), 5, fortranOrder ? "True " : "False");
        return save("m.npy",
                    bytes.append(reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes()));
    }

    static Grid<double> entriesOf(const std::string& path, const RowPart& part, ReadOptions options = {})
    {
        options.part = part;
        const SourcePtr source = openSource(path, options, {}).source;
        return readAll(asComplex(*source) ? *asComplex(*source)->pairs() : *source);
    }

    static void expectOnlyOwnRows(const std::string& path)
    {
        const RowPart part{1, 3};
        Grid<double> own = entriesOf(path, {});
        for (Index row = 0; row < own.rows(); ++row) {
            if (!part.of(own.rows()).contains(row)) {
                std::ranges::fill(own.row(row), 0.0);
            }
        }
        EXPECT_TRUE(entriesOf(path, part) == own);
    }

    /// However they are shared out, each row is whole in one part and empty in the others, and no part has most.
    static void expectSharedOut(const std::string& path, const ReadOptions& options = {})
    {
        SCOPED_TRACE(path);
        const Grid<double> whole = entriesOf(path, {}, options);
        std::vector<int> holders(whole.rows());
        for (Index number = 0; number < 3; ++number) {
            const Grid<double> share = entriesOf(path, {number, 3}, options);
            ASSERT_EQ(std::pair(share.rows(), share.cols()), std::pair(whole.rows(), whole.cols()));
            Index held = 0;
            for (Index row = 0; row < share.rows(); ++row) {
                if (std::ranges::count(share.row(row), 0.0) < share.cols()) {
                    EXPECT_TRUE(std::ranges::equal(share.row(row), whole.row(row))) << row;
                    ++holders[row];
                    ++held;
                }
            }
            EXPECT_LT(3 * held, 2 * whole.rows());
        }
        EXPECT_THAT(holders, testing::Each(1));
    }
};

/// The text of each element of a 100×100 matrix, row by row, from so many places right of the diagonal on. The format
/// takes the row, the column, the value, and the value of a symmetric matrix.
std::string elements(std::string_view format, int fromDiagonal = -100, std::string_view rowEnd = "")
{
    std::string text;
    for (int row = 1; row <= 100; ++row) {
        for (int col = std::max(1, row + fromDiagonal); col <= 100; ++col) {
            text += fmt::format(fmt::runtime(format), row, col, 100 * row + col + 0.5, row * col + 0.5);
        }
        text += rowEnd;
    }
    return text;
}

TEST_F(PartOfRows, OfBinaryContainersAreSharedOut)
{
    for (const char* name : {"band_bsr.npz", "band_dia.npz", "band.h5", "band.mat:A", "band.mat:P", "band4.mat:A",
                             "band4.mat:P", "band7.mat:A", "band7.mat:s.P"}) {
        expectSharedOut(sample(name));
        EXPECT_EQ(entriesOf(sample(name), {})(70, 72), 7073.0) << name;
    }
}

TEST_F(PartOfRows, OfTablesAreSharedOut)
{
    const std::string table = elements("{2} ", -100, "\n");
    expectSharedOut(save("plain.txt", table));
    expectSharedOut(save("sized.txt", "100 100\n" + table));
    expectSharedOut(save("oversqr.dat", "# REAL NALLORB NKPOINT\nT 100 1\n# MATRIX\n" + table));
}

TEST_F(PartOfRows, OfTripletsAreSharedOut)
{
    expectSharedOut(save("general.csr", elements("{} {} {}\n")));
    expectSharedOut(save("sized.csr", "100 100 10000\n" + elements("{} {} {}\n")));
    expectSharedOut(save("upper.csr", elements("{} {} {}\n", 0)), {.symmetry = Symmetry::Symmetric});
}

TEST_F(PartOfRows, OfMatrixMarketAreSharedOutWithEachSymmetry)
{
    const auto expectOf = [this](const std::string& head, const std::string& body) {
        SCOPED_TRACE(head);
        expectSharedOut(save("m.mtx", "%%MatrixMarket matrix " + head + '\n' + body));
    };
    expectOf("array real general\n100 100", elements("{2}\n"));
    expectOf("array real symmetric\n100 100", elements("{2}\n", 0));
    expectOf("array real skew-symmetric\n100 100", elements("{2}\n", 1));
    expectOf("array complex hermitian\n100 100", elements("{2} {1}\n", 0));
    expectOf("coordinate real symmetric\n100 100 5050", elements("{} {} {}\n", 0));
}

TEST_F(PartOfRows, OfTablesWhoseEndShowsTheirRowsAreSharedOut)
{
    const std::string symmetric = elements("{3}\n");
    expectSharedOut(save("flat.txt", "100\n" + symmetric));
    expectSharedOut(save("wrapped.txt", "100 100\n" + symmetric));
    expectSharedOut(save("narrow.txt", "5050 2\n" + elements("{2} {0}\n", 0)));
    expectSharedOut(save("hessian", "$hessian\n" + elements("{2}\n")));
}

TEST_F(PartOfRows, OfBlocksOfColumnsAreSharedOut)
{
    const std::string blocks = "1 2 3\n" + elements("{0} {2} 1.5 2.5\n", 0) + "4 5\n" + elements("{0} 3.5 {2}\n", 0);
    expectSharedOut(save("printed.txt", blocks));
}

TEST_F(PartOfRows, OfOctavesTextAreSharedOut)
{
    const auto expectOf = [this](const std::string& keys, const std::string& numbers) {
        SCOPED_TRACE(keys);
        expectSharedOut(save("a.txt", "# name: A\n# type: " + keys + '\n' + numbers) + ":A" +
                        (keys.ends_with('2') ? "[:,:,1]" : ""));
    };
    expectOf("matrix\n# rows: 100\n# columns: 100", elements("{2} ", -100, "\n"));
    expectOf("matrix\n# ndims: 3\n100 50 2", elements("{2}\n"));
    expectOf("sparse matrix\n# nnz: 5050\n# rows: 100\n# columns: 100", elements("{} {} {}\n", 0));
    expectOf("diagonal matrix\n# rows: 100\n# columns: 100", elements("", 100, "1.5\n"));
}

TEST_F(PartOfRows, IsRefusedAsTheWholeIs)
{
    for (const std::string& path :
         {save("triplets.txt", elements("{} {} {}\n")), save("flat.txt", "2\n1.5\n2\n3\n4\n"),
          save("blocks.txt", "1 .5 .5 .5\n2 .5 .5 .5\n3 .5 .5 .5\n1 .5 .5 .5\n2 .5 .5 .5\n3 .5 .5 .5\n")}) {
        EXPECT_THAT([&] { entriesOf(path, {0, 2}); }, testing::ThrowsMessage<InputError>(refusalOf(path)));
    }
}

TEST_F(PartOfRows, OfAnArrayHasNoOthersInEitherOrder)
{
    for (const bool isComplex : {false, true}) {
        for (const bool fortranOrder : {false, true}) {
            expectOnlyOwnRows(saveArray(isComplex, fortranOrder, {90, 7}));
            expectOnlyOwnRows(saveArray(isComplex, fortranOrder, {2, 90, 7}) + "[1]");
        }
    }
}

TEST_F(PartOfRows, OfComplexCoordinatesHasNoOthers)
{
    expectOnlyOwnRows(
        save("m.mtx", "%%MatrixMarket matrix coordinate complex general\n90 90 3\n1 40 1 2\n40 2 3 4\n90 1 5 6\n"));
}

TEST_F(PartOfRows, OfARankWithoutRowsIsEmptyInTheSizeOfTheWhole)
{
    EXPECT_EQ(entriesOf(saveArray(false, false, {5, 3}), {3, 4}).rows(), 5);
    EXPECT_TRUE(entriesOf(saveArray(false, false, {5, 3}), {3, 4}) == Grid<double>(5, 3));
}

} // namespace
} // namespace spamm::test
