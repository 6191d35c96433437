#pragma once

#include "compute/cuda/kernels/common.cuh"

namespace spamm::cuda {

/// Finds the largest share that one row, one column, or a row of typical entries has of a tile's weight, which is its
/// sum of squares. The tile has fp32 values, and each of its lanes holds four of its columns.
class Concentration {
public:
    __device__ Concentration(int edge, int lanesPerTile)
        : m_edge(static_cast<float>(edge)), m_lanesPerTile(lanesPerTile)
    {
    }

    template <int Rows>
    __device__ void add(const Packet<float> (&rows)[Rows])
    {
        double weights[Rows] = {};
#pragma unroll
        for (int row = 0; row < Rows; ++row) {
#pragma unroll
            for (int col = 0; col < Packet<float>::size; ++col) {
                const double value = rows[row].values[col];
                const double square = value * value;
                weights[row] += square;
                m_columns[col] += square;
                m_fourthPowers = fma(square, square, m_fourthPowers);
            }
        }
        // A tile has at least four lanes, which share out the rows rather than all summing each.
        swapHalves<Rows>(weights, 1);
        swapHalves<Rows / 2>(weights, 2);
        for (int distance = 4; distance < m_lanesPerTile; distance *= 2) {
#pragma unroll
            for (int row = 0; row < Rows / 4; ++row) {
                weights[row] += __shfl_xor_sync(allLanes, weights[row], distance);
            }
        }
#pragma unroll
        for (int row = 0; row < Rows / 4; ++row) {
            m_heaviestRow = fmax(m_heaviestRow, weights[row]);
        }
    }

    /// For a whole warp: whether so little of the tile outweighs the rest that a few roundings make up all its error.
    __device__ bool isUneven(double weightOfTile, Index rowsLeft, Index colsLeft) const
    {
        constexpr double mostEvenShare = 1.0 / 7;
        // Any decay ends in tiles that underflow has thinned out to a few entries of a few bits.
        constexpr double leastWeightThatCounts = 0x1p-280;
        const double ofRows = allowanceFor(rowsLeft);
        const double ofColumns = allowanceFor(colsLeft);
        const double heaviestColumn = fmax(fmax(m_columns[0], m_columns[1]), fmax(m_columns[2], m_columns[3]));
        const double heaviestLine = fmax(m_heaviestRow * ofRows, heaviestColumn * ofColumns);
        // For n equal entries among zeros, this is the tile's weight over n.
        const double typicalEntry = warpSum(m_fourthPowers, m_lanesPerTile) / weightOfTile * ofRows * ofColumns;
        const bool isTooHeavy = weightOfTile >= leastWeightThatCounts &&
                                fmax(heaviestLine, typicalEntry * m_edge) > mostEvenShare * weightOfTile;
        const int firstLane = laneIndex() & -m_lanesPerTile;
        return (ballotOf(isTooHeavy) >> firstLane & allLanes >> (lanesPerWarp - m_lanesPerTile)) != 0;
    }

private:
    /// The few lines of a tile at the matrix's edge must each hold more of it, which is excused up to a point.
    __device__ double allowanceFor(Index linesLeft) const
    {
        return __saturatef(fmaxf(static_cast<float>(linesLeft) / m_edge, 1.0F / 3));
    }

    /// Two lanes each keep one half of the weights, and add the other's part of that half.
    template <int Count>
    static __device__ void swapHalves(double* weights, int distance)
    {
        const bool keepsUpper = (laneIndex() & distance) != 0;
#pragma unroll
        for (int index = 0; index < Count / 2; ++index) {
            const double lower = weights[index];
            const double upper = weights[index + Count / 2];
            weights[index] =
                (keepsUpper ? upper : lower) + __shfl_xor_sync(allLanes, keepsUpper ? lower : upper, distance);
        }
    }

    float m_edge;
    int m_lanesPerTile;
    double m_columns[Packet<float>::size] = {};
    double m_heaviestRow = 0.0;
    double m_fourthPowers = 0.0;
};

} // namespace spamm::cuda
