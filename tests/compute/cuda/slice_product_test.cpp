#include "compute/cuda/product/kernel_choice.h"
#include "tests/compute/cuda/gpu_fixture.h"
#include "tests/support/matrices.h"

namespace spamm::test {
namespace {

/// With a ragged edge, and rows long enough for slices.
DeviceResult slowlyDecaying(const Device& device, const std::string& seed, double factor, bool isSymmetric)
{
    const SourcePtr source = generated("exp:n=6100,v=0.997,c=0.02,signs=random,noise=0.5,seed=" + seed);
    const auto given = device.loadWhole(*source, TileSize::T32, Precision::Mixed, [](const NormMap&) {}, {}).matrix;
    DeviceResult matrix;
    device.combine({.first = {given.get(), factor},
                    .second = {isSymmetric ? given.get() : nullptr, factor, Reading::Transposed},
                    .isSymmetric = isSymmetric},
                   matrix, {});
    return matrix;
}

double distanceOf(const Device& device, const DeviceResult& one, const DeviceResult& other)
{
    DeviceResult difference;
    device.combine({.first = {one.matrix.get()}, .second = {other.matrix.get(), -1.0}}, difference, {});
    return difference.figures.norm;
}

TEST_F(Gpu, AddingMoreProductsCountsTheValidOnesAndComesNoFurtherFromTheExactProduct)
{
    const Device& device = *gpu();
    const bool isHopper = cuda::capabilitiesOf(0, CudaKernels::Fastest).hopper;
    for (const auto& [isSymmetric, factor, threshold] :
         {std::tuple(false, 1.0, 1e-5), {true, 1.0, 1e-7}, {false, 1e-30, 1e-68}, {true, 1e20, 1e34}}) {
        SCOPED_TRACE(threshold);
        const DeviceResult a = slowlyDecaying(device, "1", factor, isSymmetric);
        const DeviceResult b = slowlyDecaying(device, "2", factor, isSymmetric);
        const auto productWith = [&, isSymmetric = isSymmetric](ProductOptions options) {
            options.upperTriangle = isSymmetric;
            DeviceResult work;
            DeviceResult product;
            const bool isMixed = options.precision == Precision::Mixed;
            device.multiplyAdd(*a.matrix, isSymmetric ? *a.matrix : *b.matrix, options,
                               {.first = {},
                                .mixedThreshold = isMixed ? std::optional(options.threshold) : std::nullopt,
                                .isSymmetric = isSymmetric},
                               work, product, {});
            return product;
        };
        const DeviceResult exact = productWith({});
        const DeviceResult valid = productWith({.threshold = threshold, .precision = Precision::Mixed});
        const DeviceResult more =
            productWith({.threshold = threshold, .precision = Precision::Mixed, .mayAddMore = true});
        EXPECT_EQ(more.figures.arithmetic.find("wgmma") != std::string::npos, isHopper);
        EXPECT_EQ(more.figures.validProducts, valid.figures.validProducts);
        EXPECT_LE(distanceOf(device, more, exact), 1.1 * distanceOf(device, valid, exact));
    }
}

} // namespace
} // namespace spamm::test
