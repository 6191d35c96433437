#pragma once

#include "compute/cuda/kernels/block_mask.cuh"
#include "compute/cuda/kernels/block_math.cuh"

namespace spamm::cuda {

/// One of eight warps' share of a patch of C, in registers.
///
/// Blocks are dealt to the warps like cards, every second row and every fourth column, so a tile of 32 or more gives
/// equal work to the four schedulers of a multiprocessor whichever tiles are valid.
template <typename Math>
class DealtSums {
public:
    using Input = Math::Input;
    using Sum = Math::Sum;

    explicit __device__ DealtSums(int warp) : m_firstRow(warp % 2), m_firstCol(warp / 2) {}

    __device__ void add(const Slice<Input>& slice, BlockMask mask)
    {
        const BlockMask own = mask >> (8 * m_firstRow + m_firstCol) & blocksOfFirstWarp;
        if (own == blocksOfFirstWarp) {
            addOwn(slice, blocksOfFirstWarp); // Compiled without the tests.
        } else if (own != 0) {
            addOwn(slice, own);
        }
    }

    __device__ double sumOfSquares() const
    {
        double squares = 0.0;
#pragma unroll
        for (const double sum : m_sums) {
            squares += sum * sum;
        }
        return squares;
    }

    __device__ void store(const MatrixView& c, Patch patch, const Activation& activation)
    {
        activate(m_sums, activation);
        auto* corner =
            elementAt<SumOf<Input>>(c, Index{patch.row} * patchEdge + m_firstRow * blockEdge + laneIndex() / 4,
                                    Index{patch.col} * patchEdge + m_firstCol * blockEdge + laneIndex() % 4 * 2);
#pragma unroll
        for (int pair = 0; pair < rows * cols * 4; ++pair) {
            const int row = pair / 4 / cols * rowStep * blockEdge + pair % 2 * 8;
            const int col = pair / 4 % cols * colStep * blockEdge + pair / 2 % 2 * 8;
            storeResultPair<SumOf<Input>>(corner + row * c.stride + col, m_sums[2 * pair], m_sums[2 * pair + 1]);
        }
    }

private:
    static constexpr int rowStep = 2;
    static constexpr int colStep = 4;
    static constexpr int rows = blocksPerPatchEdge / rowStep;
    static constexpr int cols = blocksPerPatchEdge / colStep;
    static constexpr BlockMask blocksOfFirstWarp = 0x0011001100110011;

    /// `own` is shifted so that this warp's blocks lie where the first warp's do.
    __device__ __forceinline__ void addOwn(const Slice<Input>& slice, BlockMask own)
    {
#pragma unroll
        for (int k = 0; k < blockEdge; k += Math::depth) {
            // Unused columns hold stale values, but reading them costs less than testing for them.
            const Input* rowOfB = &slice.b[k][m_firstCol * blockEdge];
            const decltype(Math::loadB(rowOfB)) b[cols] = {Math::loadB(rowOfB),
                                                           Math::loadB(rowOfB + colStep * blockEdge)};
#pragma unroll
            for (int row = 0; row < rows; ++row) {
                const auto ofRow = static_cast<unsigned>(own >> (8 * rowStep * row)) & 0xffU;
                if (ofRow != 0) {
                    const auto a = Math::loadA(&slice.a[(m_firstRow + rowStep * row) * blockEdge][k]);
#pragma unroll
                    for (int col = 0; col < cols; ++col) {
                        if ((ofRow >> (colStep * col) & 1U) != 0) {
                            Math::multiply(m_sums + 8 * (row * cols + col), a, b[col]);
                        }
                    }
                }
            }
        }
    }

    int m_firstRow;
    int m_firstCol;
    Sum m_sums[rows * cols * 8] = {};
};

} // namespace spamm::cuda
