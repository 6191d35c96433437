#include "compute/sources/generators/generated_source.h"
#include "compute/sources/generators/kernel_source.h"
#include "compute/sources/permuted_source.h"
#include "compute/sources/tile_pattern.h"
#include "compute/sources/transposed_source.h"

#include <cmath>
#include <gmock/gmock.h>
#include <numbers>

namespace spamm::test {
namespace {

SourcePtr kernelFrom(std::string_view text)
{
    const KernelSpec spec = parseKernelSpec(text);
    return std::make_shared<const KernelSource>(spec, pointsOf(spec));
}

Index nonzerosOf(const Grid<double>& entries)
{
    return std::ssize(entries.cells()) - std::ranges::count(entries.cells(), 0.0);
}

TEST(Kernel, IsTheMaternFunctionOfTheDistance)
{
    const KernelSpec spec = parseKernelSpec("kernel:n=20,dim=3,length=2,seed=5");
    const std::vector<Position> points = pointsOf(spec);
    const double r = std::numbers::sqrt3 *
                     std::hypot(points[3][0] - points[7][0], points[3][1] - points[7][1], points[3][2] - points[7][2]) /
                     2;
    EXPECT_NEAR(readAll(KernelSource(spec, points))(3, 7), (1 + r) * std::exp(-r), 1e-15);
    EXPECT_EQ(parseKernelSpec(toText(spec)), spec);
    for (const char* bad :
         {"kernel:dim=2", "kernel:n=9,dim=4", "kernel:n=9,length=0", "kernel:n=9,kind=x", "kernel:n=9,v=1"}) {
        EXPECT_THROW(parseKernelSpec(bad), InputError) << bad;
    }
}

TEST(Kernel, KnowsItsZeroTilesInAnyOrder)
{
    const SourcePtr sorted = kernelFrom("kernel:n=1100,kind=gaussian,length=0.5,order=spatial");
    Permutation backwards = identityPermutation(1100);
    std::ranges::reverse(backwards);
    const SourcePtr reversed = permuted(sorted, backwards, {});
    EXPECT_EQ(readAll(*reversed)(0, 1), readAll(*sorted)(1099, 1098));
    for (const SourcePtr& source : {sorted, reversed}) {
        EXPECT_LT(occupiedMap(*source, TileSize::T32, Precision::Fp64, 1.0).count(), 35 * 35 / 2);
        EXPECT_EQ(source->countNonzeros(), nonzerosOf(readAll(*source)));
    }
}

TEST(Transposed, TurnsEntriesAndOccupiedTiles)
{
    const auto band =
        std::make_shared<const GeneratedSource>(parseGeneratorSpec("exp:rows=90,cols=700,v=0.1,noise=0.5"));
    const SourcePtr turned = transposed(band, {});
    const Grid<double> given = readAll(*band);
    const Grid<double> entries = readAll(*turned);
    for (Index i = 0; i < given.rows(); ++i) {
        for (Index j = 0; j < given.cols(); ++j) {
            ASSERT_EQ(entries(j, i), given(i, j));
        }
    }
    EXPECT_EQ(turned->countNonzeros(), nonzerosOf(given));
    EXPECT_THAT(turned->occupiedTiles(21, TileSize::T32, Precision::Fp64), testing::IsEmpty());
}

} // namespace
} // namespace spamm::test
