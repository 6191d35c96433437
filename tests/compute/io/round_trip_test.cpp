#include "compute/io/streams/zip_reader.h"
#include "compute/io/writers/map_file.h"
#include "compute/io/writers/matrix_writer.h"
#include "compute/sources/dense_source.h"
#include "compute/sources/sparse_source.h"
#include "tests/compute/io/scratch_folder.h"
#include "tests/support/matrices.h"
#include "tests/support/test_data.h"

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

INSTANTIATE_TEST_SUITE_P(, RoundTrip, testing::Values("m.npy", "m.npz", "m.mtx", "m.csv", "m.MTX.gz", "m.csv.gz"));

using MatrixWriter = ScratchFolder;

TEST_F(MatrixWriter, WritesASparseSourceAsCoordinates)
{
    writeMatrix(pathOf("m.mtx"), SparseSource("sparse", 90000, 80000, std::vector<SparseEntry>{{6, 4, 0.1}}), {});
    EXPECT_EQ(contentsOf(pathOf("m.mtx")), "%%MatrixMarket matrix coordinate real general\n90000 80000 1\n7 5 0.1\n");
}

TEST_F(MatrixWriter, RefusesUpFrontWhatNoDiskHolds)
{
    const SparseSource vast("sparse", 1 << 22, 1 << 26, {});
    for (const char* name : {"m.npy", "m.csv"}) {
        EXPECT_THAT([&] { writeMatrix(pathOf(name), vast, {}); },
                    testing::ThrowsMessage<std::system_error>(testing::HasSubstr(".npz")));
    }
    EXPECT_THROW(writeMatrix(pathOf("m.npz"), *generated("ones:n=8000000"), {}), std::system_error);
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

TEST_F(MatrixWriter, LeavesTheOldArchiveWhenCancelledWithinIt)
{
    std::stop_source stop;
    const Progress progress(stop.get_token(), [&](std::string_view activity, double) {
        if (activity.starts_with("Writing")) {
            stop.request_stop();
        }
    });
    EXPECT_THROW(writeMatrix(save("m.npz", "old"), *generated("ones:n=3"), progress), Cancelled);
    EXPECT_EQ(contentsOf(pathOf("m.npz")), "old");
    EXPECT_THAT(fileNames(), testing::ElementsAre("m.npz"));
}

TEST_F(MatrixWriter, WritesTheArraysThatScipyWrites)
{
    const std::filesystem::path scipys = sample("csr.npz");
    writeMatrix(pathOf("m.npz"), *openSource(scipys.string(), {}, {}).source, {});
    for (const char* member : {"format.npy", "shape.npy", "indptr.npy", "indices.npy", "data.npy"}) {
        EXPECT_EQ(openZipMember(pathOf("m.npz"), member)->peek(999), openZipMember(scipys, member)->peek(999))
            << member;
    }
}

TEST_F(MatrixWriter, WritesALongBandForTheCostOfItsEntries)
{
    writeMatrix(pathOf("m.npz"), *generated("exp:n=300000,v=1e-200"), {});
    const SourcePtr band = openSource(pathOf("m.npz"), {}, {}).source;
    EXPECT_EQ(dynamic_cast<const SparseSource&>(*band).entries().count(), 3 * 300000 - 2);
    writeMatrix(pathOf("m.mtx"), *band, {});
    EXPECT_TRUE(contentsOf(pathOf("m.mtx")).ends_with("\n300000 299999 1e-200\n300000 300000 1\n"));
    EXPECT_TRUE(openSource(pathOf("m.mtx"), {}, {}).source->nonzeros(0.0, {}) == band->nonzeros(0.0, {}));
}

TEST_F(MatrixWriter, RefusesAnArchiveThatIsAlsoGzipped)
{
    EXPECT_THROW(writeMatrix(pathOf("m.npz.gz"), *generated("ones:n=3"), {}), InputError);
}

TEST_F(MatrixWriter, WritesAMapWithItsZerosOrAsCoordinates)
{
    const SparseGrid<std::int32_t> map = sparseOf(Grid<std::int32_t>(3, 4, {0, 7, 0, 0, 0, 0, 0, 0, 12, 0, 0, 3}));
    writeMap(pathOf("map.txt"), map);
    writeMap(pathOf("map.mtx"), map);
    writeMap(pathOf("norms.mtx"), sparseOf(Grid<double>(1, 2, {0, 0.1})));
    EXPECT_EQ(contentsOf(pathOf("map.txt")), "0,7,0,0\n0,0,0,0\n12,0,0,3\n");
    EXPECT_EQ(contentsOf(pathOf("map.mtx")),
              "%%MatrixMarket matrix coordinate integer general\n3 4 3\n1 2 7\n3 1 12\n3 4 3\n");
    EXPECT_EQ(contentsOf(pathOf("norms.mtx")), "%%MatrixMarket matrix coordinate real general\n1 2 1\n1 2 0.1\n");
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
    writeMap(pathOf("map.csv"), sparseOf(values));
    writeMatrix(pathOf("m.mtx"), *sparseSourceOf(values), {});
    EXPECT_EQ(contentsOf(pathOf("m.csv")), "1234.5,1e-07\n");
    EXPECT_EQ(contentsOf(pathOf("map.csv")), "1234.5,1e-07\n");
    EXPECT_THAT(contentsOf(pathOf("m.mtx")), testing::EndsWith("\n1 1 1234.5\n1 2 1e-07\n"));
}

} // namespace
} // namespace spamm::test
