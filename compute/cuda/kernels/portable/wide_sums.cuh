#pragma once

#include "compute/cuda/kernels/portable/wide_math.cuh"

namespace spamm::cuda::portable {

/// A warp's share of two patches of C: every second of their strips, and every fourth block across them. So a tile of
/// 32 or more spreads its work over the warps, whichever tiles are valid.
template <typename Math>
class WideSums {
public:
    using Layout = Math::Layout;

    /// The warp's blocks that have work in a step, for each of the two patches. A slice has a byte: four bits for the
    /// strips of one block across, and four for the other's.
    struct Blocks {
        unsigned of[2] = {};

        __device__ bool areAll() const { return (of[0] & of[1]) == StepMask<Layout>::fullStrip; }
    };

    __device__ WideSums(int warp, std::uint32_t stages)
        : m_firstStrip(warp % 2),
          m_firstAcross(warp / 2),
          m_strips(pinned(stages + Math::Strips::placeOfLane(m_firstStrip))),
          m_across(pinned(stages + piecesOfStrips * pieceBytes + Math::Across::placeOfLane(m_firstAcross)))
    {
    }

    __device__ Blocks blocksIn(const StepMask<Layout>& mask) const
    {
        Blocks blocks;
#pragma unroll
        for (int at = 0; at < 2 * count; ++at) {
            const unsigned strip = mask.strips[at / count][m_firstStrip + 2 * (at % count)];
            blocks.of[at / count] |= (strip >> m_firstAcross & 0x11111111U) << (at % count);
        }
        return blocks;
    }

    /// For steps in which all blocks have work. enter() waits for one and returns its stage, beforeRound(round) is
    /// called up to `stepRounds`, and leave() tells whether another follows. The last round of each step is put off
    /// until the next, whose first loads it then hides.
    template <typename Enter, typename BeforeRound, typename Leave>
    __device__ void addFullSteps(const Enter& enter, const BeforeRound& beforeRound, const Leave& leave)
    {
        Round putOff{};
#pragma unroll 1
        for (bool more = true; more; more = leave()) {
            const int stage = enter();
#pragma unroll
            for (int round = 0; round < stepRounds; ++round) {
                beforeRound(round);
                const Round loaded = loadRound(stage, round);
                multiply(putOff);
                putOff = loaded;
            }
            beforeRound(stepRounds);
        }
        multiply(putOff);
    }

    __device__ void add(int stage, const Blocks& own)
    {
#pragma unroll 1
        for (int round = 0; round < stepRounds; ++round) {
            const int shift = round * Layout::slicesPerStep / stepRounds * 8;
            if (const unsigned blocks = (own.of[0] >> shift & 0xffU) | (own.of[1] >> shift & 0xffU) << 8U;
                blocks != 0) {
                addRound(stage, round, blocks);
            }
        }
    }

    __device__ void store(std::byte* entries, const Job& job)
    {
#pragma unroll
        for (int block = 0; block < count * count; ++block) {
            const int across = block / count;
            const int strip = m_firstStrip + 2 * (block % count);
            const int ofPatch = m_firstAcross + across % 2 * 4;
            const int row = Layout::byColumns ? ofPatch : strip;
            const int col = Layout::byColumns ? strip : ofPatch;
            if (auto* corner =
                    entryAt<float>(entries, across < 2 ? job.first : job.second, row * blockEdge, col * blockEdge)) {
                Math::store(corner, m_sums + 8 * block);
            }
        }
    }

private:
    static constexpr int count = 4; ///< Of its strips, and of its blocks across them.

    struct Round {
        Fragment strips[count];
        Fragment across[count];
    };

    __device__ Fragment loadStrip(int stage, int round, int strip) const
    {
        const int offset = strip / 2 * pieceBytes + strip % 2 * 2 * Math::Strips::blockBytes;
        return Math::Strips::load(m_strips + stage, round, offset);
    }

    __device__ Fragment loadAcross(int stage, int round, int across) const
    {
        return Math::Across::load(m_across + stage, round, across * pieceBytes);
    }

    __device__ Round loadRound(int stage, int round) const
    {
        Round loaded;
#pragma unroll
        for (int at = 0; at < count; ++at) {
            loaded.strips[at] = loadStrip(stage, round, at);
            loaded.across[at] = loadAcross(stage, round, at);
        }
        return loaded;
    }

    __device__ void multiply(int block, const Fragment& strip, const Fragment& across)
    {
        mmaBlock<typename Math::Operand>(m_sums + 8 * block, strip, across);
    }

    /// Narrowing any sooner would wait for the loads.
    __device__ void multiply(Round round)
    {
#pragma unroll
        for (int at = 0; at < count; ++at) {
            round.strips[at] = Math::narrowed(round.strips[at]);
            round.across[at] = Math::narrowed(round.across[at]);
        }
        // To and fro, so that each product shares an operand with the last.
#pragma unroll
        for (int at = 0; at < count * count; ++at) {
            const int strip = at / count;
            const int across = strip % 2 == 0 ? at % count : count - 1 - at % count;
            multiply(count * across + strip, round.strips[strip], round.across[across]);
        }
    }

    /// `blocks` has a bit for each of the warp's, strip by strip within each block across.
    __device__ void addRound(int stage, int round, unsigned blocks)
    {
        Fragment strips[count];
#pragma unroll
        for (int strip = 0; strip < count; ++strip) {
            // Unused strips hold stale values, but reading them costs less than testing for them.
            strips[strip] = Math::narrowed(loadStrip(stage, round, strip));
        }
#pragma unroll
        for (int across = 0; across < count; ++across) {
            if ((blocks >> (count * across) & 0xfU) == 0) {
                continue;
            }
            const Fragment other = Math::narrowed(loadAcross(stage, round, across));
#pragma unroll
            for (int strip = 0; strip < count; ++strip) {
                if ((blocks >> (count * across + strip) & 1U) != 0) {
                    multiply(count * across + strip, strips[strip], other);
                }
            }
        }
    }

    int m_firstStrip;
    int m_firstAcross;
    std::uint32_t m_strips; ///< Where this lane starts to read, in the first stage.
    std::uint32_t m_across;
    float m_sums[count * count * 8] = {};
};

} // namespace spamm::cuda::portable
