#include "compute/cuda/kernels/hopper/product.h"

#include "compute/cuda/kernels/hopper/pipeline.cuh"
#include "compute/cuda/kernels/hopper/tensor_map.h"

// Two thread blocks share a multiprocessor, so that one multiplies while the other stores its patch.
namespace spamm::cuda::hopper {
namespace {

constexpr StepLists lists = StepLists::RowStrips;
constexpr int slices = slicesPerStep(lists);
constexpr int depth = slices * blockEdge;
constexpr int stages = 3;
constexpr int threads = (consumerWarps + 1) * lanesPerWarp;
constexpr int rowBytes = 128;
constexpr int halfPatch = patchEdge / 2;

struct Stage {
    std::byte a[patchEdge][rowBytes];
    std::byte b[2][depth][rowBytes]; ///< A swizzled row holds 64 values, so B comes as a left and a right half.
};

struct Shared {
    Stage ring[stages];
    Pipeline<lists, stages> pipeline;
};

template <typename Input>
__device__ void multiplyFull(float (&sums)[sumsPerThread], const Stage& stage, int warp)
{
    constexpr auto swizzle = Descriptor::Swizzle::Bytes128;
    const Descriptor a(stage.a[warp / warpsPerGroup * halfPatch], 0, 8 * rowBytes, swizzle);
    const Descriptor b(stage.b, sizeof(stage.b[0]), 8 * rowBytes, swizzle);
    beginProducts();
#pragma unroll
    for (int slice = 0; slice < slices; ++slice) {
        addProduct<Input>(sums, a + slice * blockEdge * sizeof(Input), b + slice * blockEdge * rowBytes);
    }
    commitProducts();
    awaitProducts<0>(sums);
}

/// A warp on its own, block by block, into the same registers.
template <typename Input>
__device__ void multiplyPartial(float (&sums)[sumsPerThread], const Stage& stage, int warp, unsigned strip)
{
    const int row = laneIndex() % 16;
    const int piece = laneIndex() / 16;
#pragma unroll 1
    for (int slice = 0; strip != 0; ++slice, strip >>= 8U) {
        if ((strip & 0xffU) == 0) {
            continue;
        }
        const Fragment a =
            loadMatrices(sharedAddress(stage.a[warp * blockEdge]) + swizzledOffset(row, 2 * slice + piece));
        const std::uint32_t rowsOfB = sharedAddress(stage.b[0][slice * blockEdge]);
        // By pairs, which is a tile of 32: the second load hides behind the first.
#pragma unroll
        for (int pair = 0; pair < blocksPerPatchEdge; pair += 2) {
            if ((strip >> pair & 3U) != 0) {
                const std::uint32_t half = rowsOfB + pair / 4 * sizeof(stage.b[0]);
                const Fragment left = loadMatricesTransposed(half + swizzledOffset(row, pair % 4 * 2 + piece));
                const Fragment right = loadMatricesTransposed(half + swizzledOffset(row, pair % 4 * 2 + 2 + piece));
                if ((strip >> pair & 1U) != 0) {
                    mmaBlock<Input>(sums + 8 * pair, a, left);
                }
                if ((strip >> pair & 2U) != 0) {
                    mmaBlock<Input>(sums + 8 * pair + 8, a, right);
                }
            }
        }
    }
}

__device__ void storeRowStrip(const float (&sums)[sumsPerThread], const MatrixView& c, Patch patch, int warp)
{
    float* upper = elementAt<float>(c, Index{patch.row} * patchEdge + warp * blockEdge + laneIndex() / 4,
                                    Index{patch.col} * patchEdge + laneIndex() % 4 * 2);
    float* lower = upper + 8 * c.stride;
#pragma unroll
    for (int sum = 0; sum < sumsPerThread; sum += 4) {
        storeResultPair(upper + 2 * sum, sums[sum], sums[sum + 1]);
        storeResultPair(lower + 2 * sum, sums[sum + 2], sums[sum + 3]);
    }
}

template <typename Input>
__global__ void __launch_bounds__(threads, 2)
    halfProduct(Schedule schedule, const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
                MatrixView c, Activation activation)
{
    auto& [ring, pipeline] = dynamicShared<Shared>();
    if (threadIdx.x == 0) {
        pipeline.initialise();
    }
    __syncthreads();

    const int warp = warpIndex();
    if (warp == consumerWarps) {
        pipeline.produce(schedule, sizeof(Stage), [&](int stage, Patch patch, int k) {
            copyBox(a, patch.row * patchEdge, k, ring[stage].a, pipeline.loaded[stage]);
            copyBox(b, k, patch.col * patchEdge, ring[stage].b[0], pipeline.loaded[stage]);
            copyBox(b, k, patch.col * patchEdge + halfPatch, ring[stage].b[1], pipeline.loaded[stage]);
        });
        return;
    }
    pipeline.consume(
        [&](auto& sums, RingCursor<stages> cursor, const StepMask<lists>& mask) {
            if (groupMask(mask, warp).all == 0xffffffffU) {
                multiplyFull<Input>(sums, ring[cursor.stage], warp);
            } else {
                multiplyPartial<Input>(sums, ring[cursor.stage], warp, mask.strips[warp]);
            }
        },
        [&](auto& sums, Patch patch) {
            activate(sums, activation);
            storeRowStrip(sums, c, patch, warp);
        });
}

} // namespace

void launchHalfProduct(const Operands& operands, const Activation& activation, const Schedule& schedule,
                       cudaStream_t stream)
{
    launchResident<Shared>(operands.precision == Precision::Fp16 ? halfProduct<__half> : halfProduct<__nv_bfloat16>,
                           threads, schedule, stream, tensorMap(operands.a, operands.precision, patchEdge, depth),
                           tensorMap(operands.b, operands.precision, depth, halfPatch), operands.c, activation);
}

} // namespace spamm::cuda::hopper
