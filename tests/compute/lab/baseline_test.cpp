#include "compute/lab/studies/advise/advice.h"
#include "compute/lab/studies/bench/benchmark.h"
#include "compute/lab/studies/iterations/threshold_sweep.h"
#include "compute/lab/studies/scale/scaling.h"
#include "tests/support/eigenproblems.h"
#include "tests/support/forwarding_device.h"
#include "tests/support/matrices.h"
#include "tests/support/reference.h"
#include "tests/support/tile_comparison.h"

#include <gmock/gmock.h>

namespace spamm::test {
namespace {

class ProductOfKnownTime final : public DenseProduct {
public:
    explicit ProductOfKnownTime(double seconds) : m_seconds(seconds) {}

    double run(const Progress& /*progress*/) override { return m_seconds; }
    Grid<double> result() const override { return {}; }

private:
    double m_seconds;
};

/// The CPU, whose two dense products claim these times. One that has none does not fit.
class DeviceWithDenseTimes final : public ForwardingDevice {
public:
    DeviceWithDenseTimes(std::optional<double> ofLibrary, std::optional<double> own)
        : m_ofLibrary(ofLibrary), m_own(own)
    {
    }

    std::string denseLibrary() const override { return "BLAS"; }

    std::unique_ptr<DenseProduct> dense(const DeviceMatrix& /*a*/, const DeviceMatrix& /*b*/,
                                        const Progress& /*progress*/) const override
    {
        return m_ofLibrary ? std::make_unique<ProductOfKnownTime>(*m_ofLibrary) : nullptr;
    }

    std::unique_ptr<DenseProduct> ownDense(const DeviceMatrix& /*a*/, const DeviceMatrix& /*b*/, bool /*isSymmetric*/,
                                           const Progress& /*progress*/) const override
    {
        return m_own ? std::make_unique<ProductOfKnownTime>(*m_own) : nullptr;
    }

private:
    std::optional<double> m_ofLibrary;
    std::optional<double> m_own;
};

TEST(Baseline, IsTheFastestDenseProductInEveryStudy)
{
    struct Case {
        std::optional<double> ofLibrary;
        std::optional<double> own;
        const char* name;
    };
    for (const auto& [ofLibrary, own, name] : {Case{2, 3, "BLAS"},
                                               {3, 2, "our own dense product"},
                                               {2, std::nullopt, "BLAS"},
                                               {std::nullopt, 2, "our own dense product"}}) {
        const auto analysis =
            std::make_shared<const Analysis>(std::make_shared<DeviceWithDenseTimes>(ofLibrary, own),
                                             problemOf(decaying(40, 40, 9.0, 1), decaying(40, 40, 9.0, 2)), Progress());
        Measurement measurement(analysis, {});
        const Benchmark benchmark = benchmarkOf(measurement, std::array{Cut::ratio(0.5)}, {}, {});
        EXPECT_EQ(benchmark.denseLibrary, name);
        EXPECT_EQ(benchmark.points.at(0).speedup, 2 / benchmark.points.at(0).seconds);

        const Advice advice = adviceFor(*analysis, 1e-12, {});
        EXPECT_EQ(advice.denseLibrary, name);
        EXPECT_EQ(advice.denseSeconds(), 2);

        Scaling scaling{1e-3, {}, {}, {}};
        addPoint(scaling, analysis, {});
        EXPECT_EQ(scaling.denseLibrary, name);
        EXPECT_EQ(scaling.points.at(0).denseSeconds, 2);
    }
}

TEST(Baseline, OurOwnDenseProductIsRightInEveryPrecision)
{
    const DevicePtr cpu = makeCpuDevice();
    Matrix square = withHoles(decaying(270, 270, 4.0, 4), 64, 0.2, 5);
    mirrorUpper(square);
    const SourcePtr symmetric = sparseSourceOf(square);
    const SourcePtr oblong = sourceOf(decaying(270, 45, 4.0, 6));
    for (const Precision precision : entryPrecisions) {
        const auto load = [&](const MatrixSource& source) {
            return cpu->load(source, cpu->normMap(source, TileSize::T16, precision, {}), TileSize::T16, precision, {});
        };
        const auto a = load(*symmetric);
        const auto b = load(*oblong);
        for (const bool isSquare : {false, true}) {
            const auto product = cpu->instruments().baselines().ownDense(*a, isSquare ? *a : *b, isSquare, {});
            ASSERT_NE(product, nullptr);
            product->run({});
            EXPECT_GT(product->run({}), 0.0);
            const Problem problem{symmetric, isSquare ? symmetric : oblong, TileSize::T16, precision};
            EXPECT_TRUE(isSumOfValidProducts(product->result(), Reference(problem), 0.0)) << nameOf(precision);
        }
    }
}

class DeviceWhoseEigensolverRefuses final : public ForwardingDevice {
public:
    Eigenvectors diagonalise(const DeviceMatrix& /*matrix*/, const DeviceMatrix* /*metric*/) const override
    {
        throw DeviceError("status 3");
    }
};

TEST(Baseline, AnEigensolverThatRefusesLosesNoFinishedIteration)
{
    const DeviceWhoseEigensolverRefuses device;
    const NamedMatrix overlap = loaded(device, withEigenvalues({0.5, 1.0, 2.0}, 1, 1));
    const Iterate iterate = [&](const Aim& aim, const Progress& progress) {
        return inverseRoot(device, overlap, aim, {}, progress);
    };
    const ThresholdSweep sweep =
        sweepThresholds(device, iterate, std::array{Aim{Aim::Kind::Threshold, 1e-6}}, *overlap.matrix, nullptr, {});
    EXPECT_EQ(sweep.points.size(), 1U);
    EXPECT_EQ(sweep.denseSeconds, std::nullopt);
    EXPECT_THAT(sweep.eigensolver, testing::HasSubstr("status 3"));
}

} // namespace
} // namespace spamm::test
