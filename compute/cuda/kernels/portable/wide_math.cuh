#pragma once

#include "compute/cuda/kernels/mma.cuh"
#include "compute/cuda/kernels/schedule/step.cuh"
#include "compute/cuda/kernels/shared_memory.cuh"

// How the precisions of the wide product lie in shared memory and in registers. A step is six pieces, each a half of a
// patch over the step's depth. The first two are of the operand that the job's patches share, along whose *strips* the
// masks are given. The other four lie *across* those. The packets of each row are shuffled, so that the rows that a
// warp reads together lie in different banks.
namespace spamm::cuda::portable {

inline constexpr int wideWarps = 8;
inline constexpr int piecesOfStrips = 2;
inline constexpr int piecesAcross = 4;
inline constexpr int pieceBytes = quarterEdge * 8 * packetBytes;
inline constexpr int stageBytes = (piecesOfStrips + piecesAcross) * pieceBytes;

/// Both kinds of arithmetic take two packets of each row of A at a time, which is a round.
inline constexpr int stepRounds = 4;

/// Each kind of piece tells where a packet lies, and where a lane reads its part of a block in the first round. The
/// other rounds and blocks follow from that address in at most one instruction.
struct RowsOfEight {
    static constexpr int packets = 8; ///< In each row.

    static __device__ int placeOf(int row, int packet) { return (row * packets + (packet ^ (row & 7))) * packetBytes; }
};

/// With `InPairs`, a fragment has the two packets of eight rows first, as the tensor cores want their right operand.
template <bool InPairs>
struct PieceOfA : RowsOfEight {
    static constexpr int blockBytes = blockEdge * packets * packetBytes;

    static __device__ int placeOfLane(int block)
    {
        const int lane = laneIndex();
        return block * blockBytes +
               (InPairs ? placeOf(lane / 16 * 8 + lane % 8, lane / 8 % 2) : placeOf(lane % 16, lane / 16));
    }

    static __device__ Fragment load(std::uint32_t own, int round, int offset)
    {
        return loadMatrices((own ^ round * 2 * packetBytes) + offset);
    }
};

struct PieceOf16BitB : RowsOfEight {
    static __device__ int placeOfLane(int block) { return placeOf(laneIndex() % 16, 2 * block + laneIndex() / 16); }

    static __device__ Fragment load(std::uint32_t own, int round, int offset)
    {
        return loadMatricesTransposed(own + round * blockEdge * packets * packetBytes + offset);
    }
};

/// Lane (g, t) loads columns 2g and 2g + 1 at once, which the tensor cores take as rows g and g + 8.
struct PieceOfTf32B {
    static constexpr int packets = 16;
    static constexpr int blockBytes = blockEdge * sizeof(float);

    static __device__ int placeOf(int row, int packet)
    {
        return (row * packets + (packet ^ (row & 3) * 2)) * packetBytes;
    }

    static __device__ int placeOfLane(int block)
    {
        const int pair = laneIndex() / 4;
        return placeOf(laneIndex() % 4, 4 * block + pair / 2) + pair % 2 * 8;
    }

    static __device__ Fragment load(std::uint32_t own, int round, int offset)
    {
        constexpr int rowBytes = packets * packetBytes;
        const auto* pairs = static_cast<const uint2*>(__cvta_shared_to_generic(own + round * 8 * rowBytes + offset));
        const uint2 upper = pairs[0];
        const uint2 lower = pairs[4 * rowBytes / sizeof(uint2)];
        return {upper.x, upper.y, lower.x, lower.y};
    }
};

template <typename In>
struct Wide16Bit {
    using Input = In;
    using Operand = In;
    using Layout = HalfJobs;
    using Strips = PieceOfA<false>;
    using Across = PieceOf16BitB;

    static __device__ Fragment narrowed(const Fragment& fragment) { return fragment; }

    static __device__ void store(float* block, const float* sums)
    {
        float* own = block + (laneIndex() / 4 * quarterEdge + laneIndex() % 4 * 2);
#pragma unroll
        for (int pair = 0; pair < 4; ++pair) {
            storeResultPair(own + (pair % 2 * 8 * quarterEdge + pair / 2 * 8), sums[2 * pair], sums[2 * pair + 1]);
        }
    }
};

/// Computes Cᵀ = Bᵀ·Aᵀ, so that what is loaded together stays together.
struct WideTf32 {
    using Input = float;
    using Operand = Tf32;
    using Layout = Tf32Jobs;
    using Strips = PieceOfTf32B;
    using Across = PieceOfA<true>;

    /// The tensor cores ignore the low bits, so adding half of the last one that counts rounds to nearest.
    static __device__ Fragment narrowed(Fragment fragment)
    {
#pragma unroll
        for (std::uint32_t& word : fragment.words) {
            word += 0x1000U;
        }
        return fragment;
    }

    static __device__ void store(float* block, const float* sums)
    {
        float* own = block + (laneIndex() % 4 * 2 * quarterEdge + laneIndex() / 4 * 2);
#pragma unroll
        for (int pair = 0; pair < 4; ++pair) {
            const float* even = sums + pair / 2 * 4 + pair % 2;
            storeResultPair(own + (pair / 2 * 8 + pair % 2) * quarterEdge, even[0], even[2]);
        }
    }
};

} // namespace spamm::cuda::portable
