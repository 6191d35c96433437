#include "compute/solvers/stepper.h"
#include "compute/sources/sparse_source.h"
#include "tests/compute/cuda/gpu_fixture.h"
#include "tests/support/matrices.h"

namespace spamm::test {
namespace {

DeviceResult loadedMixed(const Device& device, const MatrixSource& source)
{
    return device.loadWhole(source, TileSize::T32, Precision::Mixed, [](const NormMap&) {}, {});
}

std::optional<Spectrum> sketchedSpectrumOf(const Device& device, const DeviceMatrix& matrix, double margin)
{
    const StepWatcher watcher;
    const Stepper stepper(device, matrix.layout(), {.value = 1e-5}, watcher, {});
    return stepper.spectrumBySketch(matrix, margin);
}

TEST_F(Gpu, ALargeSymmetricMatrixIsHalvedAndASketchBoundsItsSpectrum)
{
    // The eigenvalues of v^|i − j| fill the range from (1 − v) ÷ (1 + v) to its inverse.
    const DeviceResult whole = loadedMixed(*gpu(), *generated("exp:n=9000,v=0.9"));
    EXPECT_TRUE(whole.matrix->storesOneTriangle());
    EXPECT_FALSE(loadedMixed(*gpu(), *generated("exp:n=9000,v=0.9,noise=0.1")).matrix->storesOneTriangle());

    constexpr double margin = 0.03;
    const std::optional<Spectrum> spectrum = sketchedSpectrumOf(*gpu(), *whole.matrix, margin);
    const GapEdges bounds = spectrum ? GapEdges{spectrum->lowerBound(), spectrum->upperBound()} : GapEdges();
    EXPECT_LE(bounds.homo, 1.0 / 19);
    EXPECT_GE(bounds.lumo, 19.0);
    EXPECT_LE(bounds.width(), 19.0 * (1.0 + 2.4 * margin));
}

TEST_F(Gpu, NoSketchServesASpectrumThatIsNarrowBesideItsOffset)
{
    std::vector<double> levels(9000, 1e6);
    levels.front() += 1.0;
    const DeviceResult whole = loadedMixed(*gpu(), SparseSource("levels", diagonalGrid(levels)));
    EXPECT_FALSE(sketchedSpectrumOf(*gpu(), *whole.matrix, 0.1));
}

} // namespace
} // namespace spamm::test
