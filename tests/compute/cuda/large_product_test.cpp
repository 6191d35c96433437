#include "compute/core/norm.h"
#include "compute/cpu/cpu_device.h"
#include "tests/compute/cuda/gpu_fixture.h"
#include "tests/support/matrices.h"

#include <gmock/gmock.h>

#include <atomic>
#include <cmath>
#include <numeric>
#include <set>

namespace spamm::test {
namespace {

/// Calls visit(entries of one, entries of the other) for each tile that either matrix has in a row of tiles.
template <typename Visit>
void forTilesInRow(const MatrixSource& one, const MatrixSource& other, Index tileRow, TileSize tile, const Visit& visit)
{
    const Index edge = edgeOf(tile);
    std::set<Index> tileCols;
    for (const MatrixSource* source : {&one, &other}) {
        for (const Interval& run : source->occupiedTiles(tileRow, tile, Precision::Fp64)) {
            for (Index col = run.first; col < run.end(); ++col) {
                tileCols.insert(col);
            }
        }
    }
    for (const Index col : tileCols) {
        const Block block{tileRow * edge, col * edge, std::min(edge, one.rows() - tileRow * edge),
                          std::min(edge, one.cols() - col * edge)};
        std::vector<double> ofOne(block.rows * block.cols);
        std::vector<double> ofOther(ofOne.size());
        one.read(block, ofOne.data(), block.cols);
        other.read(block, ofOther.data(), block.cols);
        visit(ofOne, ofOther);
    }
}

/// How far a tile may be from the wanted one: a share of its norm, and so much on top.
struct Tolerance {
    double share = 0.0;
    double absolute = 0.0;
};

Index wrongTiles(const MatrixSource& found, const MatrixSource& wanted, TileSize tile, const Tolerance& tolerance)
{
    std::atomic<Index> wrong = 0;
    parallelFor(tilesAlong(wanted.rows(), tile), [&](Index tileRow) {
        forTilesInRow(found, wanted, tileRow, tile, [&](std::vector<double>& got, const std::vector<double>& right) {
            std::ranges::transform(got, right, got.begin(), std::minus());
            const double squares = std::inner_product(got.begin(), got.end(), got.begin(), 0.0);
            const bool isRight = std::sqrt(squares) <= tolerance.share * euclideanNorm(right) + tolerance.absolute;
            wrong += isRight ? 0 : 1;
        });
    });
    return wrong;
}

/// Both back ends round the entries alike, so only their sums differ, and how they break ties in narrowing to tf32.
double toleranceOf(Precision precision)
{
    switch (precision) {
    case Precision::Mixed:
    case Precision::Fp64: return 1e-14;
    case Precision::Tf32: return 1e-3;
    case Precision::Fp32:
    case Precision::Fp16:
    case Precision::Bf16: break;
    }
    return 1e-5;
}

void expectTilesOfTheCpu(const Problem& problem, const Cut& cut)
{
    SCOPED_TRACE(nameOf(problem.precision));
    const auto onCpu = std::make_shared<const Analysis>(makeCpuDevice(), problem, Progress());
    const auto productAt = [](double threshold, const std::shared_ptr<const Analysis>& analysis) {
        return Measurement(analysis, {})
            .multiply({.threshold = threshold, .measure = Measure::None, .keepResult = true}, {});
    };
    const double threshold = onCpu->thresholdFor(cut, {});
    // In mixed, the two back ends round the factors differently. Where a tile's products cancel, that is a large share
    // of it.
    const Tolerance tolerance = problem.precision == Precision::Mixed
                                    ? Tolerance{toleranceOf(Precision::Tf32), threshold / 100}
                                    : Tolerance{toleranceOf(problem.precision)};
    const ProductOutcome wanted = productAt(threshold, onCpu);

    // The comparison is so sharp that it notices the lack of the smallest valid product alone.
    const double smallest = onCpu->products().nthLargest(wanted.figures.validProducts);
    ASSERT_GT(wrongTiles(*productAt(justAbove(smallest), onCpu).result, *wanted.result, problem.tile, tolerance), 0);

    for (const CudaKernels kernels : {CudaKernels::Fastest, CudaKernels::Portable}) {
        const DevicePtr gpu = makeCudaDevice({.kernels = kernels});
        const ProductOutcome found = productAt(threshold, std::make_shared<const Analysis>(gpu, problem, Progress()));
        EXPECT_EQ(found.figures.validProducts, wanted.figures.validProducts) << found.figures.arithmetic;
        EXPECT_EQ(wrongTiles(*found.result, *wanted.result, problem.tile, tolerance), 0) << found.figures.arithmetic;
    }
}

// Too large for the plain reference: more jobs than thread blocks, started in ragged groups, and an odd number of
// patches each way.
TEST_F(Gpu, ManyJobsGiveTheTilesThatTheCpuGives)
{
    const SourcePtr a = generated("alg:rows=4400,cols=330,signs=random,noise=0.9,seed=1");
    const SourcePtr b = generated("alg:rows=330,cols=4190,signs=random,noise=0.9,seed=2");
    for (const Precision precision : entryPrecisions) {
        expectTilesOfTheCpu({a, b, TileSize::T32, precision}, Cut::ratio(0.3));
    }
}

// So many that each thread block goes round its ring of open jobs twice. Its small products keep as many bits as tf32.
TEST_F(Gpu, ManyMixedJobsGiveTheTilesThatTheCpuGives)
{
    const SourcePtr a = generated("exp:rows=200100,cols=200000,v=0.1,signs=random,noise=0.9,seed=1");
    const SourcePtr b = generated("exp:rows=200000,cols=199900,v=0.1,signs=random,noise=0.9,seed=2");
    expectTilesOfTheCpu({a, b, TileSize::T32, Precision::Mixed}, Cut::threshold(0.1));
}

// So many groups that they are listed, and ordered by more than one thread block.
TEST_F(Gpu, ListedGroupsGiveTheTilesThatTheCpuGives)
{
    const SourcePtr a = generated("exp:rows=400100,cols=400000,v=0.1,signs=random,noise=0.9,seed=1");
    const SourcePtr b = generated("exp:rows=400000,cols=399900,v=0.1,signs=random,noise=0.9,seed=2");
    for (const Precision precision : {Precision::Fp32, Precision::Tf32, Precision::Fp16}) {
        expectTilesOfTheCpu({a, b, TileSize::T16, precision}, Cut::threshold(0.1));
    }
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
