#include "compute/cuda/kernels/hopper/product.h"

#include "compute/cuda/kernels/hopper/pipeline.cuh"
#include "compute/cuda/kernels/hopper/tensor_map.h"

// At these rates the L2 cache is the limit, so a job is two patches that share A, only the parts of a step that have
// work are loaded, and C is written in whole lines. A warp owns 16 rows of both patches.
namespace spamm::cuda::hopper {
namespace {

constexpr int slices = HalfJobs::slicesPerStep;
constexpr int depth = slices * blockEdge;
constexpr int stages = 4;
constexpr int rowBytes = 128; // A swizzled row is one of a quarter.

using Mask = StepMask<HalfJobs>;
using Box = std::byte[quarterEdge][rowBytes];

struct Stage {
    Box a[patchEdge / quarterEdge];
    Box b[HalfJobs::patches][patchEdge / quarterEdge];
};

/// Where a warp turns its sums into lines: 16 rows of 32 columns, swizzled.
using Lines = std::byte[blockEdge][rowBytes];

struct Shared {
    Stage ring[stages];
    Lines lines[multiplyingWarps];
    Pipeline<HalfJobs, stages> pipeline;
};

struct Sums {
    float values[HalfJobs::patches * sumsPerStrip];
};

__device__ void loadStep(const TensorMap& a, const TensorMap& b, const Step<HalfJobs>& step, Stage& stage,
                         CopyBatch& copies)
{
#pragma unroll
    for (int half = 0; half < 2; ++half) {
        copies.addOfA(a, step.a[half], 0, stage.a[half]);
#pragma unroll
        for (int patch = 0; patch < HalfJobs::patches; ++patch) {
            copies.addOfB(b, step.b[2 * patch + half], 0, 0, stage.b[patch][half]);
        }
    }
}

using FragmentsOfA = Fragment[slices];

template <typename Input, int FirstPatch, int Patches>
__device__ void multiplyFull(Sums& sums, const Stage& stage, const FragmentsOfA& a)
{
    const Descriptor b(stage.b, sizeof(Box), 8 * rowBytes, Descriptor::Swizzle::Bytes128);
    beginProducts();
#pragma unroll
    for (int slice = 0; slice < slices; ++slice) {
#pragma unroll
        for (int patch = FirstPatch; patch < FirstPatch + Patches; ++patch) {
            addProduct<Input>(sums.values + patch * sumsPerStrip, a[slice],
                              b + (patch * sizeof(stage.b[0]) + slice * blockEdge * rowBytes));
        }
    }
    commitProducts();
    awaitProducts<0, Patches * sumsPerStrip>(sums.values + FirstPatch * sumsPerStrip);
}

/// A warp on its own, block by block, into the same registers. Blocks go in pairs, which is a tile of 32, with all
/// their loads ahead of their products.
template <typename Input, int Patch>
__device__ void multiplyPartial(Sums& all, const Stage& stage, const FragmentsOfA& a, unsigned strip)
{
    const int row = laneIndex() % 16;
    const int piece = laneIndex() / 16;
#pragma unroll
    for (int first = 0; first < blocksPerPatchEdge; first += 2) {
        if ((strip & 0x03030303U << first) == 0) {
            continue;
        }
        Fragment b[slices][2];
#pragma unroll
        for (int item = 0; item < 2 * slices; ++item) {
            const int block = first + item % 2;
            b[item / 2][item % 2] =
                loadMatricesTransposed(sharedAddress(stage.b[Patch][block / 4][item / 2 * blockEdge]) +
                                       swizzledOffset(row, block % 4 * 2 + piece));
        }
#pragma unroll
        for (int item = 0; item < 2 * slices; ++item) {
            const int block = first + item % 2;
            if ((strip >> (item / 2 * 8 + block) & 1U) != 0) {
                mmaBlock<Input>(all.values + Patch * sumsPerStrip + 8 * block, a[item / 2], b[item / 2][item % 2]);
            }
        }
    }
}

template <typename Input>
__device__ void multiplyStep(Sums& sums, const Stage& stage, const Mask& mask, int warp)
{
    FragmentsOfA a;
#pragma unroll
    for (int slice = 0; slice < slices; ++slice) {
        a[slice] = loadMatrices(sharedAddress(stage.a) + warp * blockEdge * rowBytes +
                                swizzledOffset(laneIndex() % 16, 2 * slice + laneIndex() / 16));
    }
    const bool leftFull = groupMask(mask.strips[0], warp / warpsPerGroup).all == Mask::fullStrip;
    const bool rightFull = groupMask(mask.strips[1], warp / warpsPerGroup).all == Mask::fullStrip;
    if (leftFull && rightFull) {
        multiplyFull<Input, 0, 2>(sums, stage, a);
        return;
    }
    if (leftFull) {
        multiplyFull<Input, 0, 1>(sums, stage, a);
    } else if (rightFull) {
        multiplyFull<Input, 1, 1>(sums, stage, a);
    }
    multiplyPartial<Input, 0>(sums, stage, a, leftFull ? 0 : mask.strips[0][warp]);
    multiplyPartial<Input, 1>(sums, stage, a, rightFull ? 0 : mask.strips[1][warp]);
}

__device__ void storeRows(const Sums& sums, Lines& lines, const MatrixView& c, const Targets<HalfJobs>& targets,
                          int warp)
{
    constexpr int colsPerLine = rowBytes / sizeof(float);
    const int lane = laneIndex();
#pragma unroll
    for (int col = 0; col < HalfJobs::patches * patchEdge; col += colsPerLine) {
        const int slot = targets.of[col / patchEdge].at(warp / warpsPerGroup, col % patchEdge / quarterEdge);
        if (slot < 0) {
            continue;
        }
        const Corner<float> corner(c, slot, warp % warpsPerGroup * blockEdge + lane / 8,
                                   col % quarterEdge + lane % 8 * 4);
#pragma unroll
        for (int pair = 0; pair < 8; ++pair) {
            const float* from = sums.values + col / 2 + 2 * pair;
            const int offset = swizzledOffset(pair % 2 * 8 + lane / 4, pair / 2 * 2 + lane % 4 / 2) + lane % 2 * 8;
            *reinterpret_cast<float2*>(lines[0] + offset) = {from[0], from[1]};
        }
        __syncwarp();
#pragma unroll
        for (int row = 0; row < blockEdge; row += 4) {
            const auto piece = *reinterpret_cast<const float4*>(lines[0] + swizzledOffset(row + lane / 8, lane % 8));
            if (corner.has(row)) {
                storeResultQuad(corner.at(row), piece);
            }
        }
        __syncwarp();
    }
}

template <typename Input>
__global__ void __launch_bounds__(threads, 1)
    halfProduct(Schedule schedule, const __grid_constant__ TensorMap a, const __grid_constant__ TensorMap b,
                const __grid_constant__ MatrixView c)
{
    auto& [ring, lines, pipeline] = dynamicShared<Shared>();
    pipeline.initialise();
    const int warp = warpIndex();
    if (warp >= multiplyingWarps) {
        giveUpRegisters<56>();
        if (warp == loadingWarp) {
            pipeline.produce(schedule, [&](int stage, const Step<HalfJobs>& step, CopyBatch& copies) {
                loadStep(a, b, step, ring[stage], copies);
            });
        }
    } else {
        takeRegisters<224>();
        pipeline.consume(
            Sums{},
            [&](Sums& sums, auto cursor, const Mask& mask) {
                multiplyStep<Input>(sums, ring[cursor.stage], mask, warp);
            },
            [&](Sums& sums, const Targets<HalfJobs>& targets) { storeRows(sums, lines[warp], c, targets, warp); });
    }
}

} // namespace

void launchHalfProduct(const Operands& operands, const Schedule& schedule, cudaStream_t stream)
{
    launchResident<Shared>(operands.precision == Precision::Fp16 ? halfProduct<__half> : halfProduct<__nv_bfloat16>,
                           schedule, stream, tensorMap(operands.a, operands.precision, quarterEdge, depth),
                           tensorMap(operands.b, operands.precision, depth, quarterEdge), operands.c);
}

} // namespace spamm::cuda::hopper
