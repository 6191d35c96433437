#pragma once

#include "compute/cuda/kernels/portable/wide_math.cuh"

#include <cuda_pipeline_primitives.h>

// Copies the steps of the wide product to shared memory. A stage is given by its offset in bytes.
namespace spamm::cuda::portable {

inline constexpr int copiesInPart = 4;

/// A thread's share in copying one operand to shared memory. A warp has a band of rows of one piece, so that most
/// addresses differ by constants that fit in an instruction.
template <typename Input, typename Piece, int Pieces, bool IsOfA>
class PieceLoader {
public:
    __device__ PieceLoader(const Operands& operands, std::uint32_t firstPiece, int warp)
        : m_piece(warp / warpsEach),
          m_from(pinned(reinterpret_cast<std::uint64_t>(IsOfA ? operands.a.entries : operands.b.entries) +
                        (ownRow(warp) * rowBytes + ownPacket() * packetBytes + reach))),
          m_to(pinned(firstPiece + m_piece * pieceBytes + Piece::placeOf(ownRow(warp), ownPacket())))
    {
    }

    template <typename Layout>
    __device__ int startIn(const Step<Layout>& step) const
    {
        return IsOfA ? step.a[m_piece] : step.b[m_piece];
    }

    static constexpr int parts = pieceBytes * Pieces / (wideWarps * lanesPerWarp * packetBytes * copiesInPart);

    __device__ void loadPart(int part, int start, int stage) const
    {
        // A row of a piece of A in tf32 is only half of a quarter's.
        const unsigned depth = IsOfA && Piece::packets * packetBytes < rowBytes ? start & (quarterEdge - 1) : 0;
        const std::uint64_t from = m_from + std::uint64_t{start - depth} * rowBytes + depth * sizeof(Input);
#pragma unroll
        for (int copy = part * copiesInPart; copy < (part + 1) * copiesInPart; ++copy) {
            // Every second time, the rows have the other half of their packets first.
            copyPacketAsync(((m_to + stage) ^ copy % 2 * 4 * packetBytes) + copy * lanesPerWarp * packetBytes,
                            // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer cannot be pinned
                            reinterpret_cast<const std::byte*>(from) + (copy * rowsAtOnce * rowBytes - reach));
        }
    }

private:
    static constexpr int warpsEach = wideWarps / Pieces;
    static constexpr int rowsAtOnce = lanesPerWarp / Piece::packets;
    static constexpr int rowBytes = quarterEdge * sizeof(Input);
    static constexpr int reach = 2048; ///< Of such a constant, to either side.

    static __device__ int ownRow(int warp)
    {
        return warp % warpsEach * parts * copiesInPart * rowsAtOnce + laneIndex() / Piece::packets;
    }
    static __device__ int ownPacket() { return laneIndex() % Piece::packets; }

    int m_piece;
    std::uint64_t m_from;
    std::uint32_t m_to;
};

template <typename Math>
class StepLoader {
public:
    using Layout = Math::Layout;

    /// Of the warp's two pieces.
    struct Starts {
        int ofStrips = -1;
        int across = -1;
    };

    __device__ StepLoader(const Operands& operands, std::uint32_t stages, int warp)
        : m_strips(operands, stages, warp), m_across(operands, stages + piecesOfStrips * pieceBytes, warp)
    {
    }

    __device__ Starts startsIn(const Step<Layout>& step) const
    {
        return {m_strips.startIn(step), m_across.startIn(step)};
    }

    __device__ void load(const Starts& starts, int stage) const
    {
        if (starts.ofStrips >= 0) {
            m_strips.loadPart(0, starts.ofStrips, stage);
        }
        if (starts.across >= 0) {
            m_across.loadPart(0, starts.across, stage);
            m_across.loadPart(1, starts.across, stage);
        }
        __pipeline_commit();
    }

    static constexpr int parts = 3;

    /// The same in parts, to go between the products. A branch would cost more there than a needless copy. The
    /// parts are not committed, since only a LooseRing has the stages to spare.
    __device__ void loadPart(int part, const Starts& starts, int stage) const
    {
        if (part == 0) {
            m_strips.loadPart(0, max(starts.ofStrips, 0), stage);
        } else {
            m_across.loadPart(part - 1, max(starts.across, 0), stage);
        }
    }

private:
    using OfStrips = PieceLoader<typename Math::Input, typename Math::Strips, piecesOfStrips, !Layout::byColumns>;
    using Across = PieceLoader<typename Math::Input, typename Math::Across, piecesAcross, Layout::byColumns>;
    static_assert(OfStrips::parts == 1 && Across::parts == 2);

    OfStrips m_strips;
    Across m_across;
};

} // namespace spamm::cuda::portable
