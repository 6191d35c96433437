#include "compute/cuda/kernels/hopper/product.h"

#include "compute/cuda/kernels/hopper/column_strips.cuh"
#include "compute/cuda/kernels/hopper/tensor_map.h"

// The L2 cache is the limit, so a job is two patches that share B, and only the parts of a step that have work are
// loaded.
namespace spamm::cuda::hopper {
namespace {

constexpr int stages = 4;
constexpr int instructionDepth = 8;
constexpr int instructions = floatDepth / instructionDepth;

using Mask = StepMask<Tf32Jobs>;
using FragmentsOfB = Fragment[instructions];

struct Stage {
    float a[Tf32Jobs::patches][2][quarterEdge][floatDepth]; ///< Swizzled.
    FloatTileOfB b;
};
static_assert(sizeof(Stage) % 1024 == 0);

struct Shared {
    Stage ring[stages];
    Pipeline<Tf32Jobs, stages> pipeline;
};

struct Sums {
    float values[Tf32Jobs::patches * sumsPerStrip];
};

__device__ void loadStep(const TensorMap& a, const TensorMap& b, const Step<Tf32Jobs>& step, Stage& stage,
                         CopyBatch& copies)
{
#pragma unroll
    for (int half = 0; half < 2; ++half) {
        copyHalfOfB(b, step.b, half, stage.b, copies);
#pragma unroll
        for (int patch = 0; patch < Tf32Jobs::patches; ++patch) {
            copies.addOfA(a, step.a[2 * patch + half], 0, stage.a[patch][half]);
        }
    }
}

template <int FirstPatch, int Patches>
__device__ void multiplyFull(Sums& sums, const Stage& stage, const FragmentsOfB& b)
{
    const Descriptor a(stage.a, 0, 8 * floatDepth * sizeof(float), Descriptor::Swizzle::Bytes128);
    beginProducts();
#pragma unroll
    for (int instruction = 0; instruction < instructions; ++instruction) {
        addTf32Product<Patches * patchEdge>(
            sums.values + FirstPatch * sumsPerStrip, b[instruction],
            a + (FirstPatch * sizeof(stage.a[0]) + instruction * instructionDepth * sizeof(float)));
    }
    commitProducts();
    awaitProducts<0, Patches * sumsPerStrip>(sums.values + FirstPatch * sumsPerStrip);
}

/// A warp on its own, block by block, into the same registers. Blocks go in pairs, which is a tile of 32, with all
/// their loads ahead of their products.
template <int Patch>
__device__ void multiplyPartial(Sums& all, const Stage& stage, const FragmentsOfB& b, unsigned strip)
{
    const int row = laneIndex() / 16 * 8 + laneIndex() % 8;
    const int piece = laneIndex() / 8 % 2;
#pragma unroll
    for (int first = 0; first < blocksPerPatchEdge; first += 2) {
        if ((strip & 0x0303U << first) == 0) {
            continue;
        }
        Fragment a[instructions][2];
#pragma unroll
        for (int item = 0; item < 2 * instructions; ++item) {
            const int block = first + item % 2;
            a[item / 2][item % 2] = loadMatrices(sharedAddress(stage.a[Patch][block / 4][block % 4 * blockEdge]) +
                                                 swizzledOffset(row, item / 2 * 2 + piece));
        }
#pragma unroll
        for (int item = 0; item < 2 * instructions; ++item) {
            const int block = first + item % 2;
            if ((strip >> (item / 4 * 8 + block) & 1U) != 0) {
                mmaBlock<Tf32>(all.values + Patch * sumsPerStrip + 8 * block, b[item / 2], a[item / 2][item % 2]);
            }
        }
    }
}

/// Lane (g, t) needs rows t and t + 4. Those share their banks in pairs, but reading them in another order costs more.
__device__ Fragment fragmentOfB(const FloatTileOfB& tile, int instruction, int warp)
{
    const float2 upper = pairOfLane(tile, warp, laneIndex() % 4, instruction);
    const float2 lower = pairOfLane(tile, warp, laneIndex() % 4 + 4, instruction);
    return {{__float_as_uint(upper.x), __float_as_uint(upper.y), __float_as_uint(lower.x), __float_as_uint(lower.y)}};
}

__device__ void multiplyStep(Sums& sums, const Stage& stage, const Mask& mask, int warp)
{
    FragmentsOfB b;
#pragma unroll
    for (int instruction = 0; instruction < instructions; ++instruction) {
        b[instruction] = fragmentOfB(stage.b, instruction, warp);
    }
    const bool upperFull = groupMask(mask.strips[0], warp / warpsPerGroup).all == Mask::fullStrip;
    const bool lowerFull = groupMask(mask.strips[1], warp / warpsPerGroup).all == Mask::fullStrip;
    if (upperFull && lowerFull) {
        multiplyFull<0, 2>(sums, stage, b);
        return;
    }
    if (upperFull) {
        multiplyFull<0, 1>(sums, stage, b);
    } else if (lowerFull) {
        multiplyFull<1, 1>(sums, stage, b);
    }
    multiplyPartial<0>(sums, stage, b, upperFull ? 0 : mask.strips[0][warp]);
    multiplyPartial<1>(sums, stage, b, lowerFull ? 0 : mask.strips[1][warp]);
}

__global__ void __launch_bounds__(threads, 1)
    tf32Product(Schedule schedule, const __grid_constant__ TensorMap a, const __grid_constant__ TensorMap b,
                const __grid_constant__ MatrixView c)
{
    auto& [ring, pipeline] = dynamicShared<Shared>();
    pipeline.initialise();
    const int warp = warpIndex();
    if (warp >= multiplyingWarps) {
        giveUpRegisters<56>();
        if (warp == loadingWarp) {
            pipeline.produce(schedule, [&](int stage, const Step<Tf32Jobs>& step, CopyBatch& copies) {
                loadStep(a, b, step, ring[stage], copies);
            });
        }
    } else {
        takeRegisters<224>();
        pipeline.consume(
            Sums{},
            [&](Sums& sums, auto cursor, const Mask& mask) { multiplyStep(sums, ring[cursor.stage], mask, warp); },
            [&](Sums& sums, const Targets<Tf32Jobs>& targets) {
                storeColumnStrip(sums.values, c, targets.of[0], warp);
                storeColumnStrip(sums.values + sumsPerStrip, c, targets.of[1], warp);
            });
    }
}

} // namespace

void launchTf32Product(const Operands& operands, const Schedule& schedule, cudaStream_t stream)
{
    launchResident<Shared>(tf32Product, schedule, stream,
                           tensorMap(operands.a, Precision::Tf32, quarterEdge, floatDepth),
                           tensorMap(operands.b, Precision::Tf32, floatDepth, boxCols), operands.c);
}

} // namespace spamm::cuda::hopper
