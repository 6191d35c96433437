#pragma once

#include "compute/cuda/kernels/common.cuh"

namespace spamm::cuda {

/// Finds the heaviest row and column of a tile of fp32 values. A weight is a sum of squares. Each of the tile's lanes
/// holds four of its columns.
class LineWeights {
public:
    explicit __device__ LineWeights(int lanesPerTile) : m_lanesPerTile(lanesPerTile) {}

    template <int Rows>
    __device__ void add(const Packet<float> (&rows)[Rows])
    {
        double weights[Rows] = {};
#pragma unroll
        for (int row = 0; row < Rows; ++row) {
#pragma unroll
            for (int col = 0; col < Packet<float>::size; ++col) {
                const double value = rows[row].values[col];
                weights[row] = fma(value, value, weights[row]);
                m_columns[col] = fma(value, value, m_columns[col]);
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

    /// Of the rows that this lane has summed.
    __device__ double heaviestRow() const { return m_heaviestRow; }

    /// Of this lane's columns.
    __device__ double heaviestColumn() const
    {
        return fmax(fmax(m_columns[0], m_columns[1]), fmax(m_columns[2], m_columns[3]));
    }

private:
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

    int m_lanesPerTile;
    double m_columns[Packet<float>::size] = {};
    double m_heaviestRow = 0.0;
};

} // namespace spamm::cuda
