#include "compute/io/matrix_writer.h"
#include "compute/run/result_csv.h"
#include "compute/matrix/dense_source.h"
#include "compute/matrix/sparse_source.h"
#include "tests/compute/io/scratch_folder.h"

#include <bit>
#include <clocale>
#include <cmath>
#include <locale>
#include <random>

namespace spamm::test {
namespace {

/// Any finite bit pattern, mixed with the small whole numbers that a header or an index would hold.
double anyValue(std::mt19937_64& random)
{
    const auto value = std::bit_cast<double>(random());
    return random() % 2 == 0 && std::isfinite(value) ? value : static_cast<double>(random() % 3);
}

struct RoundTrip : ForEachCase<const char*> {
    SourcePtr writtenAndRead(const MatrixSource& source) const
    {
        writeMatrix(pathOf(GetParam()), source, {});
        return openSource(pathOf(GetParam()), {}, {}).source;
    }
};

TEST_P(RoundTrip, KeepsEveryBitOfADenseMatrix)
{
    const auto bitsOf = [](double value) { return std::bit_cast<std::uint64_t>(value); };
    for (int seed = 0; seed < 60; ++seed) {
        std::mt19937_64 random(seed);
        Grid<double> matrix(1 + seed % 6, 1 + seed % 5);
        std::ranges::generate(matrix.cells(), [&] { return anyValue(random); });
        const Grid<double> back = readAll(*writtenAndRead(DenseSource("dense", matrix)));
        EXPECT_EQ(back.rows(), matrix.rows()) << "seed " << seed;
        EXPECT_TRUE(std::ranges::equal(back.cells(), matrix.cells(), {}, bitsOf, bitsOf)) << "seed " << seed;
    }
}

TEST_P(RoundTrip, KeepsASparseMatrix)
{
    for (int seed = 0; seed < 20; ++seed) {
        std::mt19937_64 random(seed);
        std::vector<SparseEntry> entries;
        entries.reserve(seed);
        for (int col = 0; col < seed; ++col) {
            entries.push_back({static_cast<std::int32_t>(random() % 9), col, anyValue(random)});
        }
        const SparseSource sparse("sparse", 9, 20, entries);
        EXPECT_EQ(rowsOf(*writtenAndRead(sparse)), rowsOf(sparse)) << "seed " << seed;
    }
}

TEST_P(RoundTrip, KeepsARowThatLooksLikeAHeader)
{
    const DenseSource source("dense", Grid<double>(2, 3, {0, 1, 2, 0.5, 1.5, -0.0}));
    EXPECT_EQ(rowsOf(*writtenAndRead(source)), rowsOf(source));
}

TEST_P(RoundTrip, KeepsAMatrixOfSeveralPanels)
{
    const SourcePtr source = openSource("exp:rows=1100,cols=1000,v=1e-30,signs=random", {}, {}).source;
    EXPECT_TRUE(readAll(*writtenAndRead(*source)) == readAll(*source));
}

INSTANTIATE_TEST_SUITE_P(, RoundTrip, testing::Values("m.npy", "m.mtx", "m.csv", "m.MTX.gz", "m.csv.gz"));

using MatrixWriter = ScratchFolder;

TEST_F(MatrixWriter, WritesASparseSourceAsCoordinates)
{
    writeMatrix(pathOf("m.mtx"), SparseSource("sparse", 90000, 80000, std::vector<SparseEntry>{{6, 4, 0.1}}), {});
    EXPECT_EQ(contentsOf(pathOf("m.mtx")), "%%MatrixMarket matrix coordinate real general\n90000 80000 1\n7 5 0.1\n");
}

TEST_F(MatrixWriter, RefusesUpFrontWhatNoDiskHolds)
{
    EXPECT_THROW(writeMatrix(pathOf("m.npy"), SparseSource("sparse", 1 << 22, 1 << 30, {}), {}), std::system_error);
    EXPECT_THAT(fileNames(), testing::IsEmpty());
}

TEST_F(MatrixWriter, LeavesTheOldFileWhenCancelled)
{
    std::stop_source stop;
    const Progress progress(stop.get_token(), [&](std::string_view, double) { stop.request_stop(); });
    EXPECT_THROW(writeMatrix(save("m.csv", "old"), DenseSource("dense", Grid<double>(2, 2)), progress), Cancelled);
    EXPECT_EQ(contentsOf(pathOf("m.csv")), "old");
    EXPECT_THAT(fileNames(), testing::ElementsAre("m.csv"));
}

/// As in a Qt program on a German desktop.
struct GermanLocale : ScratchFolder {
protected:
    void SetUp() override
    {
        if (!std::setlocale(LC_ALL, "de_DE.UTF-8")) { // NOLINT(concurrency-mt-unsafe): no other thread is at work
            GTEST_SKIP() << "no German locale: install the package locales-all";
        }
        ASSERT_EQ(std::to_string(0.5), "0,500000");
    }

    void TearDown() override { std::locale::global(std::locale::classic()); }
};

TEST_F(GermanLocale, ChangesNothingThatIsRead)
{
    EXPECT_EQ(read(save("m.csv", "1.5,2.5D0\n")), (Rows{{1.5, 2.5}}));
    EXPECT_EQ(read(save("m.mtx", "1 1 1\n1 1 1234.5\n")), (Rows{{1234.5}}));
    EXPECT_EQ(read("exp:n=1,c=0.5"), (Rows{{0.5}}));
}

TEST_F(GermanLocale, ChangesNothingThatIsWritten)
{
    const Grid<double> values(1, 2, {1234.5, 1e-7});
    writeMatrix(pathOf("m.csv"), DenseSource("dense", values), {});
    writeMapCsv(pathOf("map.csv"), values);
    writeSweepCsv(pathOf("sweep.csv"), {1.0, {{{0.5, {0.25, 12345, 0.75, 1.5}}, 0.125}}});
    EXPECT_EQ(contentsOf(pathOf("m.csv")), "1234.5,1e-07\n");
    EXPECT_EQ(contentsOf(pathOf("map.csv")), "1234.5,1e-07\n");
    EXPECT_THAT(contentsOf(pathOf("sweep.csv")), testing::EndsWith("\n0.5,0.25,12345,0.75,1.5,0.125\n"));
}

} // namespace
} // namespace spamm::test
