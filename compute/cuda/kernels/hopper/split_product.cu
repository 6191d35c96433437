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

constexpr int slices = SplitJobs::slicesPerStep;
constexpr int stages = 4;
constexpr int parts = 3;
constexpr int splittingWarps = warpsPerGroup - 1;

using Mask = StepMask<SplitJobs>;

/// A's tile is handled in pieces of four values, eight to a row. Its rows and those of its parts are both swizzled.
constexpr int piecesPerRow = floatDepth / 4;
constexpr int pieces = patchEdge * piecesPerRow;
using PartsOfA = uint2[parts][pieces];

struct Shared {
    float4 a[stages][pieces];
    PartsOfA partsOfA[stages];
    FloatTileOfB b[stages];
    Pipeline<SplitJobs, stages> pipeline;
    Barrier split[stages];
};

struct Sums {
    float values[sumsPerStrip];
};

/// Two values, as a pair of bf16 values for each part.
struct SplitPair {
    std::uint32_t part[parts];

    __device__ SplitPair(float first, float second)
    {
        first *= splitScale;
        second *= splitScale;
#pragma unroll
        for (std::uint32_t& pair : part) {
            asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
            first -= __uint_as_float(pair << 16U);
            second -= __uint_as_float(pair & 0xffff0000U);
        }
    }
};

struct SplitFragment {
    Fragment part[parts];

    __device__ void set(int word, const SplitPair& pair)
    {
#pragma unroll
        for (int index = 0; index < parts; ++index) {
            part[index].words[word] = pair.part[index];
        }
    }
};

constexpr int splittingThreads = splittingWarps * lanesPerWarp;

/// Halving the rows turns the 128-byte swizzle into the 64-byte one, except that odd rows swap neighbouring pieces.
/// A round moves an even number of rows on, so a thread's addresses differ by constants.
template <int FirstRound, int EndRound>
__device__ void splitRounds(const float4 (&tile)[pieces], PartsOfA& partsOfA, int thread)
{
    const int target = thread ^ (thread / piecesPerRow % 2);
    const auto inTile = [&](int round) {
        return round < pieces / splittingThreads || thread < pieces % splittingThreads;
    };
    const auto load = [&](int round) {
        return round < EndRound && inTile(round) ? tile[round * splittingThreads + thread] : float4{};
    };
    float4 next[] = {load(FirstRound), load(FirstRound + 1)};
#pragma unroll
    for (int round = FirstRound; round < EndRound; ++round) {
        const SplitPair low(next[0].x, next[0].y);
        const SplitPair high(next[0].z, next[0].w);
        next[0] = next[1];
        next[1] = load(round + 2);
#pragma unroll
        for (int part = 0; part < parts; ++part) {
            if (inTile(round)) {
                partsOfA[part][round * splittingThreads + target] = {low.part[part], high.part[part]};
            }
        }
    }
}

__device__ void splitTilesOfA(Shared& shared, int thread)
{
    constexpr int middleRound = pieces / 2 / splittingThreads; // It covers rows of both halves.
    constexpr int rounds = pieces / splittingThreads + 1;
    for (RingCursor<stages> cursor;; cursor.advance()) {
        shared.pipeline.loaded[cursor.stage].wait(cursor.parity);
        const StepHeader<SplitJobs>& header = shared.pipeline.headers[cursor.stage];
        if (header.position == Position::EndOfWork) {
            return;
        }
        const unsigned used = anyStrip(header.mask.strips[0]);
        if ((used & 0xf0f0U) == 0 && used != 0) {
            splitRounds<0, middleRound + 1>(shared.a[cursor.stage], shared.partsOfA[cursor.stage], thread);
        } else if ((used & 0x0f0fU) == 0 && used != 0) {
            splitRounds<middleRound, rounds>(shared.a[cursor.stage], shared.partsOfA[cursor.stage], thread);
        } else if (used != 0) {
            splitRounds<0, rounds>(shared.a[cursor.stage], shared.partsOfA[cursor.stage], thread);
        }
        publishToAsyncUnits();
        shared.split[cursor.stage].arrive();
        shared.pipeline.released[cursor.stage].arrive(); // A group without work does not wait for the split.
    }
}

__device__ void loadStep(const TensorMap& a, const TensorMap& b, const Step<SplitJobs>& step, int stage, Shared& shared,
                         CopyBatch& copies)
{
    using HalfOfA = float4[pieces / 2];
#pragma unroll
    for (int half = 0; half < 2; ++half) {
        copies.addOfA(a, step.a[half], 0, reinterpret_cast<HalfOfA*>(shared.a[stage])[half]);
        copyHalfOfB(b, step.b, half, shared.b[stage], copies);
    }
}

__device__ SplitFragment splitFragmentOfB(const FloatTileOfB& tile, int slice, int warp)
{
    SplitFragment split;
#pragma unroll
    for (int half = 0; half < 2; ++half) {
        const float2 even = pairOfLane(tile, warp, laneIndex() % 4 * 2, 2 * slice + half);
        const float2 odd = pairOfLane(tile, warp, laneIndex() % 4 * 2 + 1, 2 * slice + half);
        split.set(2 * half, {even.x, odd.x});
        split.set(2 * half + 1, {even.y, odd.y});
    }
    return split;
}

template <int FirstBlock, int Count>
__device__ void addValidBlocks(float (&sums)[sumsPerStrip], const float (&terms)[Count], unsigned valid)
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
__device__ void multiplyBlocks(float (&sums)[sumsPerStrip], const SplitFragment (&b)[Slices], Descriptor a,
                               unsigned valid)
{
    const auto partOfA = [&](int part, int slice) {
        return a +
               ((part * patchEdge + FirstBlock * blockEdge) * floatDepth + slice * blockEdge) * sizeof(__nv_bfloat16);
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
    if constexpr (Slices == 1) {
        // Tiles of 16 come here twice as often, so they round into the result once rather than twice.
        awaitProducts<1, 8 * Blocks>(large);
        awaitProducts<0, 8 * Blocks>(small);
#pragma unroll
        for (int term = 0; term < 8 * Blocks; ++term) {
            small[term] += large[term];
        }
    } else {
        awaitProducts<1, 8 * Blocks>(large);
        if (valid != 0) { // As a branch, this also keeps the assembler from moving the next wait up.
            addValidBlocks<FirstBlock>(sums, large, valid);
        }
        awaitProducts<0, 8 * Blocks>(small);
    }
    addValidBlocks<FirstBlock>(sums, small, valid);
}

template <int SlicesPerTile>
__device__ void multiplyStep(float (&sums)[sumsPerStrip], Shared& shared, RingCursor<stages> cursor, const Mask& mask,
                             int warp)
{
    constexpr int half = blocksPerPatchEdge / 2;
#pragma unroll 1
    for (int first = 0; first < slices; first += SlicesPerTile) {
        const unsigned ofGroup = groupMask(mask.strips[0], warp / warpsPerGroup).any >> (8 * first) & 0xffU;
        if (ofGroup == 0) {
            continue;
        }
        SplitFragment b[SlicesPerTile];
#pragma unroll
        for (int slice = 0; slice < SlicesPerTile; ++slice) {
            b[slice] = splitFragmentOfB(shared.b[cursor.stage], first + slice, warp);
        }
        const unsigned valid = mask.strips[0][warp] >> (8 * first);
        const Descriptor a(&shared.partsOfA[cursor.stage][0][first * blockEdge / 4], 0,
                           8 * piecesPerRow * sizeof(uint2), Descriptor::Swizzle::Bytes64);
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
    splitProduct(Schedule schedule, const __grid_constant__ TensorMap a, const __grid_constant__ TensorMap b,
                 const __grid_constant__ MatrixView c)
{
    auto& shared = dynamicShared<Shared>();
    if (threadIdx.x < stages) {
        shared.split[threadIdx.x].initialise(splittingThreads);
    }
    shared.pipeline.initialise(multiplyingWarps + splittingWarps);
    const int warp = warpIndex();
    if (warp >= multiplyingWarps) {
        giveUpRegisters<40>();
        if (warp == loadingWarp) {
            shared.pipeline.produce(schedule, [&](int stage, const Step<SplitJobs>& step, CopyBatch& copies) {
                loadStep(a, b, step, stage, shared, copies);
            });
        } else {
            splitTilesOfA(shared, static_cast<int>(threadIdx.x) - (threads - splittingThreads));
        }
    } else {
        takeRegisters<232>();
        shared.pipeline.consume(
            Sums{},
            [&](Sums& sums, auto cursor, const Mask& mask) {
                multiplyStep<SlicesPerTile>(sums.values, shared, cursor, mask, warp);
            },
            [&](Sums& sums, const Targets<SplitJobs>& targets) {
#pragma unroll
                for (float& sum : sums.values) {
                    sum *= 1 / (splitScale * splitScale);
                }
                storeColumnStrip(sums.values, c, targets.of[0], warp);
            });
    }
}

} // namespace

void launchSplitProduct(const Operands& operands, const Schedule& schedule, cudaStream_t stream)
{
    launchResident<Shared>(operands.tile == TileSize::T16 ? splitProduct<1> : splitProduct<slices>, schedule, stream,
                           tensorMap(operands.a, Precision::Fp32, quarterEdge, floatDepth),
                           tensorMap(operands.b, Precision::Fp32, floatDepth, boxCols), operands.c);
}

} // namespace spamm::cuda::hopper
