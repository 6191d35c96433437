#include "compute/cuda/runtime/pool.h"
#include "tests/compute/cuda/gpu_fixture.h"
#include "tests/support/matrices.h"

namespace spamm::test {
namespace {

TEST_F(Gpu, AParkedMatrixLeavesItsMemoryAndComesBackWithTheSameBits)
{
    const Device& device = *gpu();
    const SourcePtr source = generated("exp:n=3001,v=0.98,signs=random,noise=0.5");
    const auto given = device.loadWhole(*source, TileSize::T32, Precision::Mixed, [](const NormMap&) {}, {}).matrix;
    const auto heldBytes = [&] {
        cuda::freeSpares(); // The slack in the blocks of a retired result counts as held.
        device.memory().restartPeak();
        return device.memory().peak();
    };
    for (const bool isSymmetric : {false, true}) {
        const Index before = heldBytes();
        DeviceResult matrix;
        device.combine({.first = {given.get()},
                        .second = {isSymmetric ? given.get() : nullptr, 1.0, Reading::Transposed},
                        .drop = 1e-10,
                        .mixedThreshold = 1e-10,
                        .isSymmetric = isSymmetric},
                       matrix, {});
        const SparseGrid<double> entries = matrix.matrix->nonzeros(0.0, {});
        const Device::Parked parked = device.parked(*matrix.matrix);
        ASSERT_TRUE(parked);
        matrix = {};
        EXPECT_EQ(heldBytes(), before);
        EXPECT_TRUE(parked()->nonzeros(0.0, {}) == entries);
    }
}

} // namespace
} // namespace spamm::test
