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
constexpr int boxEdge = 64; // A swizzled row holds 64 values.
constexpr int rowBytes = 128;

using Mask = StepMask<HalfJobs>;
using Box = std::byte[boxEdge][rowBytes];

struct Stage {
    Box a[patchEdge / boxEdge];
    Box b[HalfJobs::patches][patchEdge / boxEdge];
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

__device__ void loadStep(const CUtensorMap& a, const CUtensorMap& b, const StepHeader<HalfJobs>& header, int k,
                         Stage& stage, CopyBatch& copies)
{
    const auto& strips = header.mask.strips;
#pragma unroll
    for (int box = 0; box < 2; ++box) {
        if ((groupMask(strips[0], box).any | groupMask(strips[1], box).any) != 0) {
            copies.add(a, header.patch.row * patchEdge + box * boxEdge, k, stage.a[box]);
        }
#pragma unroll
        for (int patch = 0; patch < HalfJobs::patches; ++patch) {
            if ((anyStrip(strips[patch]) & 0x0f0f0f0fU << (4 * box)) != 0) {
                copies.add(b, k, (header.patch.col + patch) * patchEdge + box * boxEdge, stage.b[patch][box]);
            }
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

__device__ void storeRows(const Sums& sums, Lines& lines, const MatrixView& c, Patch patch, int warp)
{
    constexpr int colsPerLine = rowBytes / sizeof(float);
    const int lane = laneIndex();
    const Index firstCol = Index{patch.col} * patchEdge;
    auto* corner =
        elementAt<float>(c, Index{patch.row} * patchEdge + warp * blockEdge + lane / 8, firstCol + lane % 8 * 4);
#pragma unroll
    for (int col = 0; col < HalfJobs::patches * patchEdge; col += colsPerLine) {
        if (col == patchEdge && firstCol + col >= c.cols) {
            return;
        }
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
            storeResultQuad(corner + row * c.stride + col, piece);
        }
        __syncwarp();
    }
}

template <typename Input>
__global__ void __launch_bounds__(threads, 1)
    halfProduct(Schedule schedule, const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
                MatrixView c, Activation activation)
{
    auto& [ring, lines, pipeline] = dynamicShared<Shared>();
    pipeline.initialise();
    const int warp = warpIndex();
    if (warp >= multiplyingWarps) {
        giveUpRegisters<56>();
        if (warp == loadingWarp) {
            pipeline.produce<float>(schedule, {schedule, c, activation},
                                    [&](int stage, const auto& header, int k, CopyBatch& copies) {
                                        loadStep(a, b, header, k, ring[stage], copies);
                                    });
        }
    } else {
        takeRegisters<224>();
        pipeline.consume(
            Sums{},
            [&](Sums& sums, auto cursor, const Mask& mask) {
                multiplyStep<Input>(sums, ring[cursor.stage], mask, warp);
            },
            [&](Sums& sums, Patch patch) {
                activate(sums.values, activation);
                storeRows(sums, lines[warp], c, patch, warp);
            });
    }
}

} // namespace

void launchHalfProduct(const Operands& operands, const Activation& activation, const Schedule& schedule,
                       cudaStream_t stream)
{
    launchResident<Shared>(operands.precision == Precision::Fp16 ? halfProduct<__half> : halfProduct<__nv_bfloat16>,
                           schedule, stream, tensorMap(operands.a, operands.precision, boxEdge, depth),
                           tensorMap(operands.b, operands.precision, depth, boxEdge), operands.c, activation);
}

} // namespace spamm::cuda::hopper
