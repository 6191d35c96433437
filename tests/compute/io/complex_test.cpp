#include "tests/compute/io/scratch_folder.h"

#include "compute/io/numpy/npy.h"
#include "compute/io/writers/matrix_writer.h"
#include "compute/sources/complex_source.h"

#include <fmt/format.h>

namespace spamm::test {
namespace {

struct ComplexFiles : ScratchFolder {
    static SourcePtr opened(const std::string& path) { return openSource(path, {}, {}).source; }

    static Rows pairsIn(const std::string& path)
    {
        const SourcePtr source = opened(path);
        return asComplex(*source) ? rowsOf(*asComplex(*source)->pairs()) : Rows();
    }

    std::string market(std::string_view kind, std::string_view body) const
    {
        return save("z.mtx", fmt::format("%%MatrixMarket matrix {}\n{}", kind, body));
    }

    /// Its elements are 1 + 2i, 3 + 4i and so on.
    std::string counting(std::string_view shape, bool isByColumns, int count) const
    {
        const std::string header = fmt::format("{{'descr': '<c8', 'fortran_order': {}, 'shape': {}}}\n",
                                               isByColumns ? "True" : "False", shape);
        std::vector<float> parts(std::size_t{2} * count);
        std::iota(parts.begin(), parts.end(), 1.0F);
        return save("z.npy",
                    "\x93NUMPY" + std::string{1, 0, static_cast<char>(header.size()), 0} + header +
                        std::string(reinterpret_cast<const char*>(parts.data()), parts.size() * sizeof(float)));
    }
};

TEST_F(ComplexFiles, MatrixMarketMirrorsEachPartAsItsSymmetrySays)
{
    const std::vector<std::pair<std::string, Rows>> cases{{"hermitian", {{1, 0, 2, -3}, {2, 3, 4, 0}}},
                                                          {"symmetric", {{1, 0, 2, 3}, {2, 3, 4, 0}}}};
    for (const auto& [symmetry, pairs] : cases) {
        EXPECT_EQ(pairsIn(market("coordinate complex " + symmetry, "2 2 3\n1 1 1 0\n2 1 2 3\n2 2 4 0\n")), pairs);
        EXPECT_EQ(pairsIn(market("array complex " + symmetry, "2 2\n1 0\n2 3\n4 0\n")), pairs);
    }
    EXPECT_EQ(pairsIn(market("array complex skew-symmetric", "2 2\n2 3\n")), (Rows{{0, 0, -2, -3}, {2, 3, 0, 0}}));
    EXPECT_THAT(refusalOf(market("coordinate complex hermitian", "2 2 2\n1 2 2 3\n2 1 2 3\n")),
                testing::HasSubstr("against the declared symmetry"));
}

TEST_F(ComplexFiles, NumpyIsReadInEitherOrderAndInSlices)
{
    EXPECT_EQ(pairsIn(counting("(2, 2)", false, 4)), (Rows{{1, 2, 3, 4}, {5, 6, 7, 8}}));
    EXPECT_EQ(pairsIn(counting("(2, 2)", true, 4)), (Rows{{1, 2, 5, 6}, {3, 4, 7, 8}}));
    EXPECT_EQ(pairsIn(counting("(2, 1, 2)", false, 4) + "[1]"), (Rows{{5, 6, 7, 8}}));
    EXPECT_EQ(pairsIn(counting("(2, 2, 1)", true, 4) + "[1]"), (Rows{{3, 4}, {7, 8}}));
    EXPECT_THROW(readNpy(counting("(2, 2)", false, 4), {}), InputError);
}

TEST_F(ComplexFiles, AreWrittenWithoutLossInEachFormatThatHoldsThem)
{
    const Rows pairs{{0, 0.1, 0, 0, 1.7e308, -5e-324}, {-2, 0, 0, 0, 0, 0}};
    for (const bool isSparse : {true, false}) {
        const SourcePtr source =
            opened(isSparse ? market("coordinate complex general", "2 3 3\n1 1 0 0.1\n1 3 1.7e308 -5e-324\n2 1 -2 0\n")
                            : market("array complex general", "2 3\n0 0.1\n-2 0\n0 0\n0 0\n1.7e308 -5e-324\n0 0\n"));
        EXPECT_EQ(source->countNonzeros(), 3);
        for (const char* name : {"out.npy", "out.npz", "out.mtx", "out.mtx.gz"}) {
            writeMatrix(pathOf(name), *source, {});
            EXPECT_EQ(pairsIn(pathOf(name)), pairs) << name;
        }
        EXPECT_EQ(opened(pathOf("out.mtx"))->isSparse(), isSparse);
        EXPECT_THROW(writeMatrix(pathOf("out.csv"), *source, {}), InputError);
    }
}

TEST_F(ComplexFiles, CannotBeTakenForRealOnesButHaveARealForm)
{
    const SourcePtr source = opened(counting("(1, 2)", false, 2));
    EXPECT_THROW(readAll(*source), InputError);
    const MatrixSource& form = *asComplex(*source)->realForm();
    EXPECT_EQ(rowsOf(form), (Rows{{1, -2, 3, -4}, {2, 1, 4, 3}}));
    std::array<double, 2> part{};
    form.read({1, 1, 1, 2}, part.data(), 2);
    EXPECT_THAT(part, testing::ElementsAre(1, 4));
}

} // namespace
} // namespace spamm::test
