#include "compute/sources/generators/generated_source.h"
#include "tests/compute/cuda/gpu_fixture.h"

namespace spamm::test {
namespace {

TEST_F(Gpu, DiagonalisesBeyondWhatItsWorkSpaceCanCountIn32Bits)
{
    constexpr Index size = 23'296;
    if (gpu()->storage(TileSize::T128).room < 7 * size * size * Index{sizeof(double)}) {
        GTEST_SKIP() << "the GPU is too small for the dense arrays";
    }
    const GeneratedSource source({.rows = size, .cols = size, .v = 0.5});
    const auto matrix = gpu()->load(source, gpu()->normMap(source, TileSize::T128, Precision::Fp64, {}), TileSize::T128,
                                    Precision::Fp64, {});
    EXPECT_NEAR(gpu()->diagonalise(*matrix, nullptr).values.back(), 3.0, 1e-4);
}

} // namespace
} // namespace spamm::test
