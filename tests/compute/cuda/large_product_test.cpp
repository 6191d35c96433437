#include "compute/cpu/cpu_device.h"
#include "tests/compute/cuda/gpu_fixture.h"
#include "tests/support/matrices.h"

#include <gmock/gmock.h>

#include <cmath>

namespace spamm::test {
namespace {

/// A wrong or missing product would show in its tile's distance from the exact product.
void expectErrorsOfTheCpu(const Problem& problem, const Cut& cut, double tolerance)
{
    const auto errorsOn = [&](const DevicePtr& device) {
        Measurement measurement(std::make_shared<const Analysis>(device, problem, Progress()), {});
        const double threshold = measurement.analysis().thresholdFor(cut, {});
        return measurement.multiply({.threshold = threshold, .mapErrors = true}, {})
            .error.value_or(MeasuredError())
            .perTile;
    };
    const SparseGrid<double> wanted = errorsOn(makeCpuDevice());
    ASSERT_GT(wanted.largest(), 10 * tolerance);
    for (const CudaKernels kernels : {CudaKernels::Fastest, CudaKernels::Portable}) {
        const SparseGrid<double> found = errorsOn(makeCudaDevice({.kernels = kernels}));
        double farthest = 0.0;
        for (Index row = 0; row < wanted.rows(); ++row) {
            for (const SparseGrid<double>* map : {&wanted, &found}) {
                for (const std::int32_t col : map->row(row).cols) {
                    farthest = std::max(farthest, std::abs(found(row, col) - wanted(row, col)));
                }
            }
        }
        EXPECT_LE(farthest, tolerance) << nameOf(problem.precision) << ", tile " << edgeOf(problem.tile);
    }
}

// Too large for the plain reference: more jobs than thread blocks, started in ragged groups, and an odd number of
// patches each way.
TEST_F(Gpu, ManyJobsGiveTheTilesThatTheCpuGives)
{
    const SourcePtr a = generated("alg:rows=4400,cols=330,signs=random,noise=0.9,seed=1");
    const SourcePtr b = generated("alg:rows=330,cols=4190,signs=random,noise=0.9,seed=2");
    for (const Precision precision : allPrecisions) {
        expectErrorsOfTheCpu({a, b, TileSize::T32, precision}, Cut::ratio(0.3), 1e-3);
    }
}

// So many groups that they are listed, and ordered by more than one thread block.
TEST_F(Gpu, ListedGroupsGiveTheTilesThatTheCpuGives)
{
    const SourcePtr a = generated("exp:rows=400100,cols=400000,v=0.1,signs=random,noise=0.9,seed=1");
    const SourcePtr b = generated("exp:rows=400000,cols=399900,v=0.1,signs=random,noise=0.9,seed=2");
    for (const Precision precision : {Precision::Fp32, Precision::Tf32, Precision::Fp16}) {
        expectErrorsOfTheCpu({a, b, TileSize::T16, precision}, Cut::threshold(0.1), 1e-3);
    }
}

TEST_F(Gpu, WritesTheEpilogueIntoLargeRegionsWithoutWork)
{
    const SourcePtr a = generated("exp:rows=4400,cols=200,v=0.5");
    const SourcePtr b = generated("exp:rows=200,cols=4190,v=0.5");
    for (const Precision precision : allPrecisions) {
        const ProductOutcome outcome = measurementOn(gpu(), {a, b, TileSize::T32, precision})
                                           .multiply({.threshold = 1e-20, .epilogue = Epilogue::mrelu(0.25)}, {});
        EXPECT_LT(outcome.error.value_or(MeasuredError()).entries.value_or(EntryErrors{1.0}).max, 1e-5)
            << nameOf(precision);
    }
}

TEST_F(Gpu, StopsInTheMiddleOfAKernel)
{
    const SourcePtr matrix = generated("alg:n=16384,signs=random");
    Measurement measurement = measurementOn(gpu(), {matrix, matrix});
    const MultiplyOptions everything{.measure = Measure::None};
    const double norm = measurement.multiply(everything, {}).figures.norm;
    const std::stop_source stop;
    double reached = 1.0;
    const Progress stopping(stop.get_token(), [&](std::string_view, double fraction) {
        reached = fraction;
        stop.request_stop();
    });

    EXPECT_THROW(measurement.multiply(everything, stopping), Cancelled);
    EXPECT_LT(reached, 1.0);
    EXPECT_EQ(measurement.multiply(everything, {}).figures.norm, norm);
}

TEST_F(Gpu, RefusesWhatDoesNotFitBeforeAllocating)
{
    const Problem problem{generated("ones:rows=500000,cols=1"), generated("ones:rows=1,cols=500000"), TileSize::T128};
    EXPECT_THAT([&] { productOf(measurementOn(gpu(), problem)); },
                testing::ThrowsMessage<MemoryError>(testing::HasSubstr("GiB of GPU memory")));
}

TEST_F(Gpu, NamesADeviceThatDoesNotExist)
{
    EXPECT_THAT([] { makeCudaDevice({.device = 99}); },
                testing::ThrowsMessage<DeviceError>(testing::HasSubstr("there is no GPU 99")));
}

} // namespace
} // namespace spamm::test
