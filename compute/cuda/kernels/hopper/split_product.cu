#include "compute/cuda/kernels/hopper/product.h"

#include "compute/cuda/kernels/hopper/column_strips.cuh"
#include "compute/cuda/kernels/hopper/tensor_map.h"

// fp32 on the tensor cores. A value is exactly the sum of three bf16 parts, and of the nine products of parts, the
// three that are left out lie below a quarter of fp32's own rounding. Tensor cores truncate their sums, so they only
// ever add one step, the large products apart from the small, and ordinary additions round both into the result.
// That last addition is also where the mask applies.
//
// The parts never reach global memory: three spare warps split A's tile, and each multiplying warp its own part of B.
namespace spamm::cuda::hopper {
namespace {

constexpr StepLists lists = StepLists::ColumnStrips;
constexpr int slices = slicesPerStep(lists);
constexpr int stages = 4;
constexpr int splittingWarps = 3;
constexpr int threads = (consumerWarps + 1 + splittingWarps) * lanesPerWarp;

/// The surplus columns are copied only to spread every second row over all banks.
constexpr int pitchOfB = patchEdge + 4;

constexpr int parts = 3;
constexpr int runLength = 8;

/// For each part and each run of eight k: the 16 bytes of every row.
using PartsOfA = Fragment[parts][floatDepth / runLength][patchEdge];
using FloatTileOfB = float[floatDepth][pitchOfB];

struct Shared {
    FloatTileOfA a[stages];
    PartsOfA partsOfA[stages];
    FloatTileOfB b[stages];
    Pipeline<lists, stages> pipeline;
    Barrier split[stages];
};

struct SplitFragment {
    Fragment part[parts];

    /// Sets one word of each part to a pair of bf16 values.
    __device__ void set(int word, float first, float second)
    {
        first *= splitScale;
        second *= splitScale;
#pragma unroll
        for (Fragment& to : part) {
            std::uint32_t pair = 0;
            asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
            to.words[word] = pair;
            first -= __uint_as_float(pair << 16U);
            second -= __uint_as_float(pair & 0xffff0000U);
        }
    }
};

/// The rows of the patch in which any strip has work.
__device__ unsigned usedBlockRows(const StepMask<lists>& mask)
{
    const unsigned any = groupMask(mask, 0).any | groupMask(mask, warpsPerGroup).any;
    return (any | any >> 8U) & 0xffU;
}

__device__ void splitTilesOfA(Shared& shared, int splittingWarp)
{
    constexpr int rowGroups = patchEdge / lanesPerWarp;
    for (RingCursor<stages> cursor;; cursor.advance()) {
        shared.pipeline.loaded[cursor.stage].wait(cursor.parity);
        const StepHeader<lists>& header = shared.pipeline.headers[cursor.stage];
        if (header.position == Position::EndOfWork) {
            return;
        }
        const unsigned used = usedBlockRows(header.mask);
        const auto* tile = reinterpret_cast<const std::byte*>(shared.a[cursor.stage]);
#pragma unroll 2
        for (int item = splittingWarp; item < rowGroups * floatDepth / runLength; item += splittingWarps) {
            const int row = item % rowGroups * lanesPerWarp + laneIndex();
            const int run = item / rowGroups;
            if ((used >> (item % rowGroups * 2) & 3U) == 0) {
                continue;
            }
            SplitFragment split;
#pragma unroll
            for (int half = 0; half < 2; ++half) {
                const auto values = *reinterpret_cast<const float4*>(tile + swizzledOffset(row, 2 * run + half));
                split.set(2 * half, values.x, values.y);
                split.set(2 * half + 1, values.z, values.w);
            }
#pragma unroll
            for (int part = 0; part < parts; ++part) {
                const auto& words = split.part[part].words;
                *reinterpret_cast<uint4*>(&shared.partsOfA[cursor.stage][part][run][row]) = {words[0], words[1],
                                                                                             words[2], words[3]};
            }
        }
        publishToAsyncUnits();
        shared.split[cursor.stage].arriveAsWarp();
        shared.pipeline.released[cursor.stage].arriveAsWarp(); // A group without work does not wait for the split.
    }
}

__device__ SplitFragment splitFragmentOfB(const FloatTileOfB& tile, int slice, int warp)
{
    SplitFragment split;
#pragma unroll
    for (int half = 0; half < 2; ++half) {
        const float* own = &tile[slice * blockEdge + 8 * half + laneIndex() % 4 * 2][columnOfLane(warp)];
        const auto even = *reinterpret_cast<const float2*>(own);
        const auto odd = *reinterpret_cast<const float2*>(own + pitchOfB);
        split.set(2 * half, even.x, odd.x);
        split.set(2 * half + 1, even.y, odd.y);
    }
    return split;
}

template <int FirstBlock, int Count>
__device__ void addValidBlocks(float (&sums)[sumsPerThread], const float (&terms)[Count], unsigned valid)
{
#pragma unroll
    for (int term = 0; term < Count; ++term) {
        if ((valid >> (FirstBlock + term / 8) & 1U) != 0) {
            sums[8 * FirstBlock + term] += terms[term];
        }
    }
}

/// Multiplies some block rows of some slices, whose masks are equal.
template <int FirstBlock, int Blocks, int Slices>
__device__ void multiplyBlocks(float (&sums)[sumsPerThread], const SplitFragment (&b)[Slices], Descriptor a,
                               unsigned valid)
{
    const auto partOfA = [&](int part, int slice) {
        return a + ((part * slices + slice) * 2 * patchEdge + FirstBlock * blockEdge) * sizeof(Fragment);
    };
    const auto multiplyParts = [&](auto& terms, int ofB, int ofA, bool first) {
#pragma unroll
        for (int slice = 0; slice < Slices; ++slice) {
            if (first && slice == 0) {
                setBf16Product(terms, b[slice].part[ofB], partOfA(ofA, slice));
            } else {
                addBf16Product(terms, b[slice].part[ofB], partOfA(ofA, slice));
            }
        }
    };
    float large[8 * Blocks];
    float small[8 * Blocks];
    beginProducts();
    multiplyParts(large, 0, 0, true);
    commitProducts();
    multiplyParts(small, 2, 0, true);
    multiplyParts(small, 0, 2, false);
    multiplyParts(small, 1, 1, false);
    multiplyParts(small, 1, 0, false);
    multiplyParts(small, 0, 1, false);
    commitProducts();
    awaitProducts<1>(large);
    if (valid != 0) { // As a branch, this also keeps the assembler from moving the next wait up.
        addValidBlocks<FirstBlock>(sums, large, valid);
    }
    awaitProducts<0>(small);
    addValidBlocks<FirstBlock>(sums, small, valid);
}

template <int SlicesPerTile>
__device__ void multiplyStep(float (&sums)[sumsPerThread], Shared& shared, RingCursor<stages> cursor,
                             const StepMask<lists>& mask, int warp)
{
    constexpr int half = blocksPerPatchEdge / 2;
#pragma unroll 1
    for (int first = 0; first < slices; first += SlicesPerTile) {
        const unsigned ofGroup = groupMask(mask, warp).any >> (8 * first) & 0xffU;
        if (ofGroup == 0) {
            continue;
        }
        SplitFragment b[SlicesPerTile];
#pragma unroll
        for (int slice = 0; slice < SlicesPerTile; ++slice) {
            b[slice] = splitFragmentOfB(shared.b[cursor.stage], first + slice, warp);
        }
        const unsigned valid = mask.strips[warp] >> (8 * first);
        const PartsOfA& partsOfA = shared.partsOfA[cursor.stage];
        const Descriptor a(partsOfA[0][2 * first], sizeof(partsOfA[0][0]), 8 * sizeof(Fragment),
                           Descriptor::Swizzle::None);
        shared.split[cursor.stage].wait(cursor.parity);
        if (ofGroup >> half == 0) {
            multiplyBlocks<0, half>(sums, b, a, valid);
        } else if (ofGroup % (1U << half) == 0) {
            multiplyBlocks<half, half>(sums, b, a, valid);
        } else {
            multiplyBlocks<0, blocksPerPatchEdge>(sums, b, a, valid);
        }
    }
}

template <int SlicesPerTile>
__global__ void __launch_bounds__(threads, 1)
    splitProduct(Schedule schedule, const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
                 MatrixView c, Activation activation)
{
    Shared& shared = dynamicShared<Shared>();
    if (threadIdx.x == 0) {
        for (Barrier& barrier : shared.split) {
            barrier.initialise(splittingWarps);
        }
        shared.pipeline.initialise(consumerWarps + splittingWarps);
    }
    __syncthreads();

    const int warp = warpIndex();
    if (warp >= consumerWarps) {
        giveUpRegisters<40>();
        if (warp == consumerWarps) {
            constexpr int bytes = sizeof(FloatTileOfA) + sizeof(FloatTileOfB);
            shared.pipeline.produce(schedule, bytes, [&](int stage, Patch patch, int k) {
                copyBox(a, patch.row * patchEdge, k, shared.a[stage], shared.pipeline.loaded[stage]);
                copyBox(b, k, patch.col * patchEdge, shared.b[stage], shared.pipeline.loaded[stage]);
            });
        } else {
            splitTilesOfA(shared, warp - consumerWarps - 1);
        }
    } else {
        takeRegisters<232>();
        shared.pipeline.consume(
            [&](auto& sums, RingCursor<stages> cursor, const StepMask<lists>& mask) {
                multiplyStep<SlicesPerTile>(sums, shared, cursor, mask, warp);
            },
            [&](auto& sums, Patch patch) {
#pragma unroll
                for (float& sum : sums) {
                    sum *= 1 / (splitScale * splitScale);
                }
                activate(sums, activation);
                storeColumnStrip(sums, c, patch, warp);
            });
    }
}

} // namespace

void launchSplitProduct(const Operands& operands, TileSize tile, const Activation& activation, const Schedule& schedule,
                        cudaStream_t stream)
{
    launchResident<Shared>(tile == TileSize::T16 ? splitProduct<1> : splitProduct<slices>, threads, schedule, stream,
                           tensorMap(operands.a, Precision::Fp32, patchEdge, floatDepth),
                           tensorMap(operands.b, Precision::Fp32, floatDepth, pitchOfB), operands.c, activation);
}

} // namespace spamm::cuda::hopper
