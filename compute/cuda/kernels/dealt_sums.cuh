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

    __device__ void store(const MatrixView& c, const Quarters& target, BlockMask blocks = ~BlockMask{0})
    {
#pragma unroll
        for (int block = 0; block < rows * cols; ++block) {
            const int slot = target.at(block / cols / rowsPerHalf, block % cols);
            const int bit = 8 * (m_firstRow + rowStep * (block / cols)) + m_firstCol + colStep * (block % cols);
            if (slot >= 0 && (blocks == ~BlockMask{0} || (blocks >> bit & 1U) != 0)) {
                const Corner<SumOf<Input>> corner(c, slot, rowInHalf(block / cols) + laneIndex() / 4,
                                                  m_firstCol * blockEdge + laneIndex() % 4 * 2);
#pragma unroll
                for (int pair = 0; pair < 4; ++pair) {
                    storeResultPair(corner, pair % 2 * 8, pair / 2 * 8, m_sums[8 * block + 2 * pair],
                                    m_sums[8 * block + 2 * pair + 1]);
                }
            }
        }
    }

private:
    static constexpr int rowStep = 2;
    static constexpr int colStep = 4;
    static constexpr int rows = blocksPerPatchEdge / rowStep;
    static constexpr int cols = blocksPerPatchEdge / colStep;
    static constexpr int rowsPerHalf = rows / 2;
    static constexpr BlockMask blocksOfFirstWarp = 0x0011001100110011;

    /// Where one of the warp's block rows starts within its half of the patch.
    __device__ int rowInHalf(int row) const { return (m_firstRow + rowStep * (row % rowsPerHalf)) * blockEdge; }

    /// `own` is shifted so that this warp's blocks lie where the first warp's do.
    __device__ __forceinline__ void addOwn(const Slice<Input>& slice, BlockMask own)
    {
#pragma unroll
        for (int k = 0; k < blockEdge; k += Math::depth) {
            // Unused columns hold stale values, but reading them costs less than testing for them.
            const int ownCol = m_firstCol * blockEdge;
            const decltype(Math::loadB(nullptr)) b[cols] = {Math::loadB(&slice.b[0][k][ownCol]),
                                                            Math::loadB(&slice.b[1][k][ownCol])};
#pragma unroll
            for (int row = 0; row < rows; ++row) {
                const auto ofRow = static_cast<unsigned>(own >> (8 * rowStep * row)) & 0xffU;
                if (ofRow != 0) {
                    const auto a = Math::loadA(&slice.a[row / rowsPerHalf][rowInHalf(row)][k]);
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
