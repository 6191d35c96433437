#include "tests/compute/cuda/gpu_fixture.h"
#include "tests/support/matrices.h"

#include <gmock/gmock.h>

#include <cmath>

namespace spamm::test {
namespace {

// Too large for the plain reference: more jobs than thread blocks, started in ragged groups, and an odd number of
// patches each way. A wrong or missing product would show in its tile's distance from the exact product.
TEST_F(Gpu, ManyJobsGiveTheTilesThatTheCpuGives)
{
    const SourcePtr a = generated("alg:rows=4400,cols=330,signs=random,noise=0.9,seed=1");
    const SourcePtr b = generated("alg:rows=330,cols=4190,signs=random,noise=0.9,seed=2");
    for (const Precision precision : allPrecisions) {
        const auto errorsOn = [&](const DevicePtr& backend) {
            const Analysis analysis(backend, {a, b, TileSize::T32, precision}, {});
            const auto multiplier = load(analysis);
            multiplier->multiply(analysis.thresholdFor(Cut::ratio(0.3), {}), {}, {});
            return multiplier->compareWithExact({});
        };
        const TileErrors wanted = errorsOn(makeDevice(BackendChoice::Cpu));
        for (const CudaKernels kernels : {CudaKernels::Fastest, CudaKernels::Portable}) {
            const TileErrors found = errorsOn(makeCudaDevice({.kernels = kernels}));
            EXPECT_TRUE(std::ranges::equal(found.cells(), wanted.cells(), [](const auto& got, const auto& want) {
                return std::abs(got.squaredError - want.squaredError) <= 1e-3 * want.squaredExact;
            })) << nameOf(precision);
        }
    }
}

TEST_F(Gpu, WritesTheEpilogueIntoLargeRegionsWithoutWork)
{
    const SourcePtr a = generated("exp:rows=4400,cols=200,v=0.5");
    const SourcePtr b = generated("exp:rows=200,cols=4190,v=0.5");
    for (const Precision precision : allPrecisions) {
        const Analysis analysis(gpu(), {a, b, TileSize::T32, precision}, {});
        const auto multiplier = load(analysis);
        multiplier->multiply(1e-20, {.mreluBias = 0.25}, {});
        const TileErrors errors = multiplier->compareWithExact({});
        EXPECT_LT(std::ranges::max(errors.cells(), {}, &TileError::largestError).largestError, 1e-5)
            << nameOf(precision);
    }
}

TEST_F(Gpu, StopsInTheMiddleOfAKernel)
{
    const SourcePtr matrix = generated("alg:n=16384,signs=random");
    const Analysis analysis(gpu(), {matrix, matrix}, {});
    const auto multiplier = load(analysis);
    const std::stop_source stop;
    double reached = 1.0;
    const Progress stopping(stop.get_token(), [&](std::string_view, double fraction) {
        reached = fraction;
        stop.request_stop();
    });

    EXPECT_THROW(multiplier->multiply(0.0, {}, stopping), Cancelled);
    EXPECT_LT(reached, 1.0);

    multiplier->multiply(analysis.products().largest() * 2, {}, {});
    double corner = 1.0;
    multiplier->readResult({0, 0, 1, 1}, &corner, 1);
    EXPECT_EQ(corner, 0.0);
}

TEST_F(Gpu, RefusesWhatDoesNotFitBeforeAllocating)
{
    const Problem problem{generated("ones:rows=500000,cols=1"), generated("ones:rows=1,cols=500000"), TileSize::T128};
    const Analysis analysis(gpu(), problem, {});
    EXPECT_THAT([&] { load(analysis); }, testing::ThrowsMessage<MemoryError>(testing::HasSubstr("GiB of GPU memory")));
}

TEST_F(Gpu, NamesADeviceThatDoesNotExist)
{
    EXPECT_THAT([] { makeCudaDevice({.device = 99}); },
                testing::ThrowsMessage<DeviceError>(testing::HasSubstr("there is no GPU 99")));
}

} // namespace
} // namespace spamm::test
