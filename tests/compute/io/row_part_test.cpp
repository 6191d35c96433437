#include "compute/io/numpy/npy_header.h"
#include "compute/sources/complex_source.h"
#include "tests/compute/io/scratch_folder.h"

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

    static Grid<double> entriesOf(const std::string& path, const RowPart& part)
    {
        const SourcePtr source = openSource(path, {.part = part}, {}).source;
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
};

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

TEST_F(PartOfRows, OfARankWithoutRowsHasTheSizeOfTheWhole)
{
    EXPECT_EQ(entriesOf(saveArray(false, false, {5, 3}), {3, 4}).rows(), 5);
}

} // namespace
} // namespace spamm::test
