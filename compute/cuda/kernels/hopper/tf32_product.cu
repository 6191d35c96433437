#include "compute/cuda/kernels/hopper/product.h"

#include "compute/cuda/kernels/hopper/column_strips.cuh"
#include "compute/cuda/kernels/hopper/tensor_map.h"

// Two teams, each with a pipeline of its own, share a multiprocessor, so that one multiplies while the other stores
// its patch. As one thread block they can also share a loading group, and take its registers.
namespace spamm::cuda::hopper {
namespace {

constexpr StepLists lists = StepLists::ColumnStrips;
constexpr int stages = 3;
constexpr int teams = 2;
constexpr int threads = (teams * consumerWarps + warpsPerGroup) * lanesPerWarp;
constexpr int instructionDepth = 8;
constexpr int instructions = floatDepth / instructionDepth;

/// The surplus columns are copied only to spread four rows over all banks.
constexpr int pitchOfB = patchEdge + 8;

struct Stage {
    FloatTileOfA a;
    float b[floatDepth][pitchOfB];
};
static_assert(sizeof(Stage) % 1024 == 0);

struct alignas(1024) Team {
    Stage ring[stages];
    Pipeline<lists, stages> pipeline;
};

using Shared = Team[teams];

__device__ Fragment fragmentOfB(const Stage& stage, int instruction, int warp)
{
    const float* own = &stage.b[instruction * instructionDepth + laneIndex() % 4][columnOfLane(warp)];
    const auto first = *reinterpret_cast<const uint2*>(own);
    const auto second = *reinterpret_cast<const uint2*>(own + 4 * pitchOfB);
    return {{first.x, first.y, second.x, second.y}};
}

__device__ void multiplyFull(float (&sums)[sumsPerThread], const Stage& stage, int warp)
{
    Fragment b[instructions];
#pragma unroll
    for (int instruction = 0; instruction < instructions; ++instruction) {
        b[instruction] = fragmentOfB(stage, instruction, warp);
    }
    const Descriptor a(stage.a, 0, 8 * sizeof(stage.a[0]), Descriptor::Swizzle::Bytes128);
    beginProducts();
#pragma unroll
    for (int instruction = 0; instruction < instructions; ++instruction) {
        addTf32Product(sums, b[instruction], a + instruction * instructionDepth * sizeof(float));
    }
    commitProducts();
    awaitProducts<0>(sums);
}

/// A warp on its own, block by block, into the same registers.
__device__ void multiplyPartial(float (&sums)[sumsPerThread], const Stage& stage, int warp, unsigned strip)
{
    const int row = laneIndex() / 16 * 8 + laneIndex() % 8;
    const int piece = laneIndex() / 8 % 2;
#pragma unroll 1
    for (int slice = 0; strip != 0; ++slice, strip >>= 8U) {
        const Fragment b[] = {fragmentOfB(stage, 2 * slice, warp), fragmentOfB(stage, 2 * slice + 1, warp)};
#pragma unroll
        for (int block = 0; block < blocksPerPatchEdge; ++block) {
            if ((strip >> block & 1U) != 0) {
                const std::uint32_t rows = sharedAddress(stage.a[block * blockEdge]);
                const Fragment first = loadMatrices(rows + swizzledOffset(row, 4 * slice + piece));
                const Fragment second = loadMatrices(rows + swizzledOffset(row, 4 * slice + 2 + piece));
                mmaBlock<Tf32>(sums + 8 * block, b[0], first);
                mmaBlock<Tf32>(sums + 8 * block, b[1], second);
            }
        }
    }
}

__global__ void __launch_bounds__(threads, 1)
    tf32Product(Schedule schedule, const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
                MatrixView c, Activation activation)
{
    Shared& shared = dynamicShared<Shared>();
    if (threadIdx.x < teams) {
        shared[threadIdx.x].pipeline.initialise();
    }
    __syncthreads();

    if (const int loader = warpIndex() - teams * consumerWarps; loader >= 0) {
        giveUpRegisters<32>();
        if (loader < teams) {
            auto& [ring, pipeline] = shared[loader];
            pipeline.produce(schedule, sizeof(Stage), [&](int stage, Patch patch, int k) {
                copyBox(a, patch.row * patchEdge, k, ring[stage].a, pipeline.loaded[stage]);
                copyBox(b, k, patch.col * patchEdge, ring[stage].b, pipeline.loaded[stage]);
            });
        }
    } else {
        takeRegisters<112>();
        const int warp = warpIndex() % consumerWarps;
        auto& [ring, pipeline] = shared[warpIndex() / consumerWarps];
        pipeline.consume(
            [&](auto& sums, RingCursor<stages> cursor, const StepMask<lists>& mask) {
                if (groupMask(mask, warp).all == 0xffffU) {
                    multiplyFull(sums, ring[cursor.stage], warp);
                } else {
                    multiplyPartial(sums, ring[cursor.stage], warp, mask.strips[warp]);
                }
            },
            [&](auto& sums, Patch patch) {
                activate(sums, activation);
                storeColumnStrip(sums, c, patch, warp);
            });
    }
}

} // namespace

void launchTf32Product(const Operands& operands, const Activation& activation, const Schedule& schedule,
                       cudaStream_t stream)
{
    launchResident<Shared>(tf32Product, threads, schedule, stream,
                           tensorMap(operands.a, Precision::Tf32, patchEdge, floatDepth),
                           tensorMap(operands.b, Precision::Tf32, floatDepth, pitchOfB), operands.c, activation);
}

} // namespace spamm::cuda::hopper
