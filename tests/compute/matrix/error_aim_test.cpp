#include "compute/matrix/measuring/error_aim.h"

#include "compute/cpu/baselines/open_blas.h"
#include "tests/support/forwarding_device.h"
#include "tests/support/reference.h"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

namespace spamm::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class CountingDevice final : public ForwardingDevice {
public:
    void multiply(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options, DeviceResult& result,
                  const Progress& progress) const override
    {
        ForwardingDevice::multiply(a, b, options, result, progress);
        m_products += result.figures.validProducts;
    }

    Index products() const { return m_products; }

private:
    mutable Index m_products = 0;
};

Measurement measurementOf(const Problem& problem, const DevicePtr& device = makeCpuDevice())
{
    return {std::make_shared<const Analysis>(device, problem, Progress()), Progress()};
}

double errorAt(Measurement& measurement, double threshold, double drop = 0.0)
{
    const ProductOutcome outcome = measurement.multiply({.threshold = threshold, .drop = drop}, {});
    return outcome.error.value_or(MeasuredError{}).relative.value_or(1.0);
}

Problem squareOf(std::string_view generator, Precision precision = Precision::Fp32)
{
    const SourcePtr a = generated(generator);
    return {a, a, TileSize::T16, precision};
}

TEST(ErrorAim, IsMetOverSeededMatricesAimsAndDropTolerances)
{
    std::mt19937 random(7); // NOLINT(bugprone-random-generator-seed): the cases must repeat
    std::uniform_real_distribution<double> share;
    for (std::uint64_t seed = 0; seed < 16; ++seed) {
        // From 500 rows on, the errors are probed.
        const auto size = static_cast<Index>(300 + 400 * share(random));
        const double aim = std::pow(10.0, -1.0 - 8.0 * share(random));
        Problem problem = problemOf(decaying(size, size, 30.0 + 30.0 * share(random), seed),
                                    decaying(size, size - 37, 40.0, seed + 100), TileSize::T16,
                                    aim < 1e-5 ? Precision::Fp64 : Precision::Fp32);
        if (problem.precision == Precision::Fp64 && seed % 2 == 0) {
            problem.precision = Precision::Mixed;
        }
        const double drop = seed % 3 == 0 ? aim : 0.0;
        Measurement measurement = measurementOf(problem);
        const double error = errorAt(measurement, thresholdForError(measurement, {aim, drop}, {}), drop);
        EXPECT_THAT(error / aim, testing::AllOf(testing::Gt(1.0 / 3), testing::Le(1.0))) << "seed " << seed;
    }
}

TEST(ErrorAim, IsMetWhereTheErrorHasRankOneAndProbesAreLeastSure)
{
    // Every row is a multiple of the first.
    Matrix a(640, 640);
    for (Index row = 0; row < a.rows(); ++row) {
        for (Index col = 0; col < a.cols(); ++col) {
            a(row, col) = std::exp(-0.03 * static_cast<double>(col)) * (1.0 + 1e-3 * static_cast<double>(row));
        }
    }
    Measurement measurement = measurementOf(problemOf(a, a, TileSize::T16, Precision::Fp64));
    for (const double aim : {1e-2, 1e-4, 1e-6, 1e-8}) {
        const double error = errorAt(measurement, thresholdForError(measurement, {aim}, {}));
        EXPECT_THAT(error / aim, testing::AllOf(testing::Gt(1.0 / 3), testing::Le(1.0))) << aim;
    }
}

TEST(ErrorAim, TakesTheLoosestCutThatMeetsItWhereTiesLeaveNoneNearIt)
{
    Measurement measurement = measurementOf(squareOf("exp:n=256,v=0.6", Precision::Fp64));
    const ProductIndex& products = measurement.analysis().products();
    for (const double aim : {1e-2, 1e-6, 1e-9}) {
        const double threshold = thresholdForError(measurement, {aim}, {});
        const double error = errorAt(measurement, threshold);
        const double looser = justAbove(products.nthLargest(products.countValid(threshold)));
        EXPECT_LE(error, aim);
        EXPECT_TRUE(error > aim / 3 || errorAt(measurement, looser) > aim) << aim;
    }
    Measurement allTied = measurementOf(squareOf("ones:n=64"));
    EXPECT_EQ(allTied.analysis().products().countValid(thresholdForError(allTied, {0.5}, {})), 64);
}

TEST(ErrorAim, CostsAFewProductsAtItsCutAndNeverTheDenseOne)
{
    const auto device = std::make_shared<CountingDevice>();
    Measurement measurement = measurementOf(squareOf("exp:n=2048,v=0.93,noise=0.9,signs=random"), device);
    const ProductIndex& products = measurement.analysis().products();
    const Index atCut = products.countValid(thresholdForError(measurement, {1e-4}, {}));
    EXPECT_LT(device->products(), 4 * atCut);

    const Index before = device->products();
    EXPECT_THROW(thresholdForError(measurement, {1e-9}, {}), AimOutOfReach);
    EXPECT_LT(device->products() - before, products.positive() / 4);
}

TEST(ErrorAim, NamesTheRemedyForOneThatIsOutOfReach)
{
    const auto refusalOf = [](Precision precision, const ErrorAim& aim) {
        return [=] {
            Measurement measurement = measurementOf(squareOf("exp:n=256,v=0.8,noise=0.5", precision));
            thresholdForError(measurement, aim, {});
        };
    };
    EXPECT_THAT(refusalOf(Precision::Fp16, {1e-5}), ThrowsMessage<AimOutOfReach>(HasSubstr("choose fp32")));
    EXPECT_THAT(refusalOf(Precision::Fp32, {1e-9}), ThrowsMessage<AimOutOfReach>(HasSubstr("choose mixed or fp64")));
    EXPECT_THAT(refusalOf(Precision::Fp64, {1e-9, 1.0}),
                ThrowsMessage<AimOutOfReach>(HasSubstr("lower the drop tolerance")));
}

TEST(Baseline, IsFlaggedWhereItsVectorsAreNarrowerThanOurs)
{
    EXPECT_EQ(cpu::describeKernel("Haswell", "AVX3_DL"), "Haswell kernel, narrower than our AVX-512");
    EXPECT_TRUE(isHandicapped(cpu::describeKernel("Prescott", "AVX2")));
    EXPECT_FALSE(isHandicapped(cpu::describeKernel("Zen", "AVX2")));
    EXPECT_FALSE(isHandicapped(cpu::describeKernel("SKYLAKEX", "AVX3")));
    EXPECT_FALSE(isHandicapped(cpu::describeKernel("neoversen1", "NEON")));
}

} // namespace
} // namespace spamm::test
