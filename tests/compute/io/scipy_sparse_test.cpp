#include "compute/io/numpy/npy_header.h"
#include "compute/io/streams/zip_writer.h"
#include "tests/compute/io/scratch_folder.h"
#include "tests/support/matrices.h"

#include <array>
#include <cmath>

namespace spamm::test {
namespace {

using testing::HasSubstr;
using Indices = std::vector<Index>;
using Values = std::vector<double>;

template <typename T>
ZipMember array(const std::string& name, std::string_view type, const std::vector<T>& values)
{
    return {name + ".npy", npyPreamble(type, std::array{std::ssize(values)})
                               .append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T))};
}

/// With indices of 64 bits; those of the files from SciPy have 32.
struct ScipySparse : ScratchFolder {
    std::string saveSparse(const std::string& format, const Indices& shape, const Indices& first, const Indices& second,
                           const Values& data) const
    {
        writeZip(pathOf("m.npz"),
                 std::array{ZipMember{"format.npy", npyPreamble("S3", {}) + format}, array("shape", "i8", shape),
                            array(format == "coo" ? "row" : "indptr", "i8", first),
                            array(format == "coo" ? "col" : "indices", "i8", second), array("data", "f8", data)});
        return pathOf("m.npz");
    }
};

TEST_F(ScipySparse, SortsAndSumsWhatIsNotCanonical)
{
    const Rows expected{{0, 4, 3}, {0, 0, 0}, {5, 0, 0}};
    EXPECT_EQ(read(saveSparse("csr", {3, 3}, {0, 3, 4, 5}, {2, 1, 2, 1, 0}, {1, 4, 2, 0, 5})), expected);
    EXPECT_EQ(read(saveSparse("csc", {3, 3}, {0, 2, 3, 5}, {2, 1, 0, 0, 0}, {5, 0, 4, 1, 2})), expected);
    EXPECT_EQ(read(saveSparse("coo", {3, 3}, {0, 2, 0, 0}, {2, 0, 1, 2}, {1, 5, 4, 2})), expected);
}

TEST_F(ScipySparse, ReadsAMatrixWithoutEntries)
{
    for (const char* format : {"csr", "csc"}) {
        EXPECT_EQ(read(saveSparse(format, {1, 1}, {0, 0}, {}, {})), (Rows{{0}}));
    }
    EXPECT_EQ(read(saveSparse("coo", {1, 1}, {}, {}, {})), (Rows{{0}}));
}

TEST_F(ScipySparse, ReadsMoreEntriesThanOneBatchHolds)
{
    const Matrix matrix = withHoles(decaying(1300, 1200, 1.0, 1), 4, 0.2, 2);
    for (const std::string format : {"csr", "csc", "coo"}) {
        const SparseGrid<double> lines = sparseOf(format == "csr" ? matrix : transposed(matrix));
        ASSERT_GT(lines.count(), 1 << 20);
        Indices first(lines.starts().begin(), lines.starts().end());
        Indices second(lines.columns().begin(), lines.columns().end());
        if (format == "coo") {
            first = std::exchange(second, {});
            for (Index col = 0; col < lines.rows(); ++col) {
                second.resize(lines.starts()[col + 1], col);
            }
        }
        const std::string path =
            saveSparse(format, {1300, 1200}, first, second, {lines.values().begin(), lines.values().end()});
        EXPECT_TRUE(readAll(*openSource(path, {}, {}).source) == matrix) << format;

        const RowPart part{1, 3};
        Matrix own(matrix.rows(), matrix.cols());
        for (Index row = part.of(1300).first; row < part.of(1300).end(); ++row) {
            std::ranges::copy(matrix.row(row), own.row(row).begin());
        }
        EXPECT_TRUE(readAll(*openSource(path, {.part = part}, {}).source) == own) << format;
    }
}

TEST_F(ScipySparse, RefusesArraysThatDoNotFitTogether)
{
    EXPECT_THAT(refusalOf(saveSparse("csr", {1, 2}, {0, 1}, {0, 1}, {1})), HasSubstr("differ in length"));
    EXPECT_THAT(refusalOf(saveSparse("csc", {1, 2}, {0, 1}, {0}, {1})), HasSubstr("indptr.npy does not fit"));
    EXPECT_THAT(refusalOf(saveSparse("coo", {1, 2}, {-1}, {0}, {1})), HasSubstr("row.npy holds -1"));
    EXPECT_THAT(refusalOf(saveSparse("coo", {1, 2}, {0}, {Index{1} << 32}, {1})),
                HasSubstr("col.npy holds 4294967296"));
    EXPECT_THAT(refusalOf(saveSparse("coo", {1, 2}, {0}, {0}, {NAN})), HasSubstr("not a finite number"));
    EXPECT_THAT(refusalOf(saveSparse("coo", {1, 1}, {0, 0}, {0, 0}, {1e308, 1e308})), HasSubstr("no finite sum"));
    EXPECT_THAT(refusalOf(saveSparse("coo", {1, 2, 3}, {}, {}, {})), HasSubstr("two dimensions"));
}

} // namespace
} // namespace spamm::test
