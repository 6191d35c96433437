#include "compute/cuda/cuda_device.h"
#include "tests/compute/mpi/shares.h"
#include "tests/support/eigenproblems.h"
#include "tests/support/forwarding_device.h"
#include "tests/support/gpu_absence.h"
#include "tests/support/thread_ranks.h"

#include <gmock/gmock.h>

namespace spamm::test {
namespace {

/// Tiles leave a Gpu through pinned memory, and a DirectGpu as they lie.
enum class Local { Cpu, CopyingTiles, Gpu, DirectGpu };

/// It claims to be nearly full, so the exact product is formed in many slices.
struct CrampedDevice final : ForwardingDevice {
    Storage storage(TileSize tile) const override { return {tile, Index{1} << 20, "host"}; }
};

struct Spreading {
    const char* name;
    int ranks;
    Index size;
    TileSize tile;
    Precision precision;
    Local local = Local::Cpu;
};

class SpreadDevice : public testing::TestWithParam<Spreading> {
protected:
    using Compute = std::function<DeviceResult(const Device&, const DeviceMatrix&, const DeviceMatrix&)>;

    void SetUp() override
    {
        if (const auto reason = isOnGpu() ? whyNoGpu() : std::nullopt) {
            skipForLackOfGpu(reason->c_str());
        }
    }

    static bool isOnGpu() { return GetParam().local == Local::Gpu || GetParam().local == Local::DirectGpu; }
    static DevicePtr oneDevice() { return isOnGpu() ? makeCudaDevice() : makeCpuDevice(); }

    static Matrix someMatrix(std::uint64_t seed)
    {
        return withHoles(decaying(GetParam().size, GetParam().size, 40.0, seed), edgeOf(GetParam().tile), 0.1, seed);
    }

    static Matrix someSymmetric(std::uint64_t seed)
    {
        Matrix matrix = someMatrix(seed);
        mirrorUpper(matrix);
        return matrix;
    }

    static void onDevices(const std::function<void(const mpi::SpreadDevice&)>& work)
    {
        const auto onRank = [&](const mpi::RanksPtr& ranks) {
            const DevicePtr local =
                GetParam().local == Local::CopyingTiles ? std::make_shared<const CrampedDevice>() : oneDevice();
            ranks->call([&] { work(mpi::SpreadDevice(ranks, local)); });
        };
        onRanks(GetParam().ranks, onRank,
                [](int) { return GetParam().local == Local::DirectGpu ? oneDevice()->buffers() : nullptr; });
    }

    static DeviceResult load(const Device& device, const Matrix& matrix)
    {
        const auto* spread = mpi::SpreadDevice::of(device);
        return loadedOn(device, spread ? shareOf(matrix, spread->ranks()) : sourceOf(matrix), GetParam().tile,
                        GetParam().precision);
    }

    static void expectSameBits(const Matrix& a, const Matrix& b, const Compute& compute)
    {
        const DevicePtr one = oneDevice();
        // On ranks a GPU sums fp32 in fp64, as it does for a matrix that it has computed itself.
        const auto computed = [&](const Matrix& matrix) {
            DeviceResult copy;
            one->combine({.first = {load(*one, matrix).matrix.get()}, .precision = ofResult()}, copy, {});
            return copy;
        };
        const DeviceResult alone = compute(*one, *computed(a).matrix, *computed(b).matrix);
        const Matrix expected = wholeOf(*alone.matrix);
        ASSERT_GT(alone.figures.norm, 0.0);
        // A GPU finds the norm of a product from those of its tiles, which have 24 bits.
        const double tolerance = (isOnGpu() ? 1e-7 : 1e-12) * alone.figures.norm;
        onDevices([&](const Device& device) {
            const DeviceResult left = load(device, a);
            const DeviceResult right = load(device, b);
            const DeviceResult spread = compute(device, *left.matrix, *right.matrix);
            EXPECT_EQ(relativeDistance(wholeOf(*spread.matrix), expected), 0.0);
            EXPECT_EQ(spread.figures.storedTiles, alone.figures.storedTiles);
            EXPECT_EQ(spread.figures.validProducts, alone.figures.validProducts);
            EXPECT_NEAR(spread.figures.norm, alone.figures.norm, tolerance);
            EXPECT_NEAR(spread.figures.dropError, alone.figures.dropError, tolerance);
            EXPECT_NEAR(spread.matrix->trace(), alone.matrix->trace(), tolerance);
        });
    }

    static ProductOptions usualOptions()
    {
        return {.threshold = 1e-7, .drop = 1e-6, .precision = GetParam().precision};
    }
    static Precision ofResult() { return ofEntries(GetParam().precision); }
};

TEST_P(SpreadDevice, GivesAProductTheBitsThatOneDeviceDoes)
{
    expectSameBits(someMatrix(1), someMatrix(2), [](const Device& device, const auto& a, const auto& b) {
        DeviceResult product;
        device.multiply(a, b, usualOptions(), product, {});
        return product;
    });
}

TEST_P(SpreadDevice, SquaresASymmetricMatrixInPlaceLikewise)
{
    expectSameBits(someSymmetric(1), someSymmetric(2), [](const Device& device, const auto& a, const auto& b) {
        ProductOptions options = usualOptions();
        options.upperTriangle = true;
        options.drop = 0.0;
        DeviceResult work;
        DeviceResult x;
        device.multiplyAdd(a, a, options,
                           {.first = {nullptr, -0.5},
                            .second = {&b, 2.0},
                            .identity = 3.0,
                            .drop = 1e-6,
                            .precision = ofResult(),
                            .isSymmetric = true},
                           work, x, {});
        device.multiplyAdd(*x.matrix, *x.matrix, options, {.first = {}, .precision = ofResult(), .isSymmetric = true},
                           work, x, {});
        return x;
    });
}

TEST_P(SpreadDevice, AddsMatricesHoweverTheyAreRead)
{
    expectSameBits(someMatrix(1), someMatrix(2), [](const Device& device, const auto& a, const auto& b) {
        DeviceResult sum;
        device.combine({{&a, 2.0, Reading::Transposed}, {&b, -1.0, Reading::UpperMirrored}, 0.5, 1e-5, ofResult()}, sum,
                       {});
        return sum;
    });
}

TEST_P(SpreadDevice, MeasuresTheErrorOfEveryEntry)
{
    const Matrix a = someMatrix(1);
    const Matrix b = someMatrix(2);
    const auto wide = [](const Device& device, const SourcePtr& source) {
        return loadedOn(device, source, GetParam().tile, Precision::Fp64);
    };
    const DevicePtr cpu = makeCpuDevice();
    DeviceResult product;
    cpu->multiply(*wide(*cpu, sourceOf(a)).matrix, *wide(*cpu, sourceOf(b)).matrix, {}, product, {});
    const Matrix exact = wholeOf(*product.matrix);
    onDevices([&](const mpi::SpreadDevice& device) {
        DeviceResult approx;
        device.multiply(*load(device, a).matrix, *load(device, b).matrix,
                        {.threshold = 0.1, .precision = GetParam().precision}, approx, {});
        const ErrorSums found =
            device.compareWithExact(*approx.matrix, *wide(device, shareOf(a, device.ranks())).matrix,
                                    *wide(device, shareOf(b, device.ranks())).matrix, 0.0, {});
        ErrorSums expected;
        const Matrix computed = wholeOf(*approx.matrix);
        for (std::size_t at = 0; at < exact.cells().size(); ++at) {
            expected.add(computed.cells()[at], exact.cells()[at]);
        }
        EXPECT_NEAR(found.squaredError / expected.squaredError, 1.0, 1e-7);
        EXPECT_NEAR(found.largestError / expected.largestError, 1.0, 1e-7);
        EXPECT_NEAR(found.squaredExact / expected.squaredExact, 1.0, 1e-7);
    });
}

TEST_P(SpreadDevice, KeepsMatricesAndVectorsWholeWhenTheRowsAreDealtAnew)
{
    const Matrix a = someMatrix(1);
    const auto figuresOn = [&](const Device& device, const std::function<void()>& deal) {
        const DeviceResult matrix = load(device, a);
        const auto given = device.vectors(a.rows());
        const auto product = device.vectors(a.rows());
        given->randomise();
        product->addProduct(0.0, 1.0, *matrix.matrix, *given, {});
        deal();
        given->addProduct(2.0, -1.0, *matrix.matrix, *product, {});
        const double inner = device.innerProduct(*matrix.matrix, *matrix.matrix, {});
        return std::tuple(given->fetch(), given->dots(*product).back(), inner, given->rowLengths().back());
    };
    const auto alone = figuresOn(*oneDevice(), [] {});
    onDevices([&](const mpi::SpreadDevice& device) {
        const auto [vectors, dot, inner, length] = figuresOn(device, [&] {
            const int rank = device.ranks().rank();
            device.balance(a.rows(),
                           std::vector(device.bandsFor(a.rows()).tileRowsOf(rank).count, rank == 0 ? 9.0 : 1.0));
        });
        EXPECT_LT(relativeDistance(vectors, std::get<0>(alone)), 1e-14);
        EXPECT_NEAR(dot / std::get<1>(alone), 1.0, 1e-11);
        EXPECT_NEAR(inner / std::get<2>(alone), 1.0, 1e-13);
        EXPECT_NEAR(length / std::get<3>(alone), 1.0, 1e-13);
    });
}

INSTANTIATE_TEST_SUITE_P(
    , SpreadDevice,
    testing::Values(Spreading{"One", 1, 200, TileSize::T32, Precision::Fp64},
                    Spreading{"Two", 2, 701, TileSize::T32, Precision::Fp32},
                    Spreading{"ThreeMixed", 3, 701, TileSize::T32, Precision::Mixed},
                    Spreading{"FiveWithSmallTiles", 5, 590, TileSize::T16, Precision::Fp32},
                    Spreading{"FourMixedWithLargeTiles", 4, 700, TileSize::T128, Precision::Mixed},
                    Spreading{"MoreThanTileRows", 7, 130, TileSize::T32, Precision::Fp64},
                    Spreading{"ThreeThatCopyTiles", 3, 450, TileSize::T32, Precision::Fp32, Local::CopyingTiles},
                    Spreading{"CudaThreeMixed", 3, 701, TileSize::T32, Precision::Mixed, Local::Gpu},
                    Spreading{"CudaFourDirectly", 4, 901, TileSize::T32, Precision::Mixed, Local::DirectGpu},
                    Spreading{"CudaTwo", 2, 1301, TileSize::T32, Precision::Fp32, Local::Gpu},
                    Spreading{"CudaMoreThanTileRows", 7, 130, TileSize::T32, Precision::Fp64, Local::Gpu},
                    Spreading{"CudaWithLargeTiles", 3, 700, TileSize::T64, Precision::Fp64, Local::Gpu}),
    [](const auto& row) { return row.param.name; });

TEST(SpreadRoom, IsSharedByTheRanksOfOneDevice)
{
    onRanks(4, [](const mpi::RanksPtr& ranks) {
        const mpi::SpreadDevice device(ranks, std::make_shared<const CrampedDevice>());
        EXPECT_THAT(ranks->call([&] { return device.roomForResults(TileSize::T32); }),
                    testing::AllOf(testing::Gt(0), testing::Le(CrampedDevice().storage(TileSize::T32).room)));
    });
}

/// The bytes that rank 0 gets for the square of a matrix of two tile rows, whose tiles have these entries.
Index bytesForSquare(double diagonal, double beside, const ProductOptions& options)
{
    Matrix matrix(64, 64);
    for (Index at = 0; at < 64; ++at) {
        matrix(at, at) = diagonal;
        matrix(at, (at + 32) % 64) = beside;
    }
    Index bytes = 0;
    onRanks(2, [&](const mpi::RanksPtr& ranks) {
        const mpi::SpreadDevice device(ranks, makeCpuDevice());
        const DeviceResult a = loadedOn(device, shareOf(matrix, *ranks), TileSize::T32, Precision::Fp64);
        DeviceResult product;
        ranks->call([&] { device.multiply(*a.matrix, *a.matrix, options, product, {}); });
        if (ranks->rank() == 0) {
            bytes = ranks->traffic().receivedBytes;
        }
    });
    return bytes;
}

TEST(SpreadProduct, SendsOnlyTheTilesAndTheBitsThatItUses)
{
    constexpr Index ofFp32 = Index{32} * 32 * 4;
    EXPECT_EQ(bytesForSquare(1.0, 1e-4, {.threshold = 1e-9}) / ofFp32, 4);
    EXPECT_EQ(bytesForSquare(1.0, 1e-4, {.threshold = 1e-9, .precision = Precision::Mixed}) / ofFp32, 3);
    EXPECT_EQ(bytesForSquare(1.0, 1e-4, {.threshold = 1e-4}) / ofFp32, 2);
    EXPECT_EQ(bytesForSquare(1.0, 1e-4, {.threshold = 1.0}) / ofFp32, 0);
}

} // namespace

} // namespace spamm::test
