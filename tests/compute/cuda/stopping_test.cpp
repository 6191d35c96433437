#include "compute/cuda/patch_matrix.h"
#include "compute/matrix/measuring/reference.h"
#include "tests/compute/cuda/gpu_fixture.h"
#include "tests/support/matrices.h"

#include <algorithm>

namespace spamm::test {
namespace {

constexpr Index side = 16384;
constexpr Index quarters = side * side / cuda::quarterEntries;

/// Of the square of a matrix of ones, in fp32: those whose first entry is there.
Index computedQuarters(const cuda::PatchMatrix& c)
{
    std::vector<float> firstEntries(quarters);
    cuda::check(cudaMemcpy2D(firstEntries.data(), sizeof(float), c.entries.data(), c.slotBytes(), sizeof(float),
                             quarters, cudaMemcpyDeviceToHost));
    return std::ranges::count(firstEntries, static_cast<float>(side));
}

void expectToStopWithinTheKernel(const DevicePtr& device)
{
    const SourcePtr ones = generated("ones:n=" + std::to_string(side));
    const Analysis analysis(device, {ones, ones}, {});
    const LoadedOperands operands = loadOperands(*device, analysis.problem(), analysis.maps(), {});

    // The next product into this one takes the same memory, and runs in one launch.
    DeviceResult product;
    device->multiply(*operands.a, *operands.b, {}, product, {});
    const auto& c = dynamic_cast<const cuda::PatchMatrix&>(*product.matrix);
    ASSERT_EQ(computedQuarters(c), quarters);
    cuda::check(cudaMemset(c.entries.data(), 0, c.entries.bytes()));
    ASSERT_EQ(computedQuarters(c), 0);

    const std::stop_source stop;
    const Progress stopping(stop.get_token(), [&](std::string_view, double fraction) {
        if (fraction > 0.0) {
            stop.request_stop();
        }
    });
    EXPECT_THROW(device->multiply(*operands.a, *operands.b, {}, product, stopping), Cancelled);
    // This leaves a kernel that has only been abandoned the time to finish.
    cuda::check(cudaDeviceSynchronize());
    const Index computed = computedQuarters(c);
    EXPECT_GT(computed, 0);
    EXPECT_LT(computed, quarters);

    device->multiply(*operands.a, *operands.b, {}, product, {});
    EXPECT_EQ(computedQuarters(c), quarters);
}

TEST_F(Gpu, StopsInTheMiddleOfAKernel)
{
    expectToStopWithinTheKernel(gpu());
}

TEST_F(Gpu, StopsInTheMiddleOfAPortableKernel)
{
    expectToStopWithinTheKernel(makeCudaDevice({.kernels = CudaKernels::Portable}));
}

} // namespace
} // namespace spamm::test
