#pragma once

#include "compute/cuda/kernels/mma.cuh"
#include "compute/cuda/kernels/sums/vectors.h"

namespace spamm::cuda {

inline constexpr int stripWarps = 4;
inline constexpr int stripThreads = stripWarps * lanesPerWarp;

/// The largest entry of a half has this exponent in its head.
inline constexpr int stripHeadExponent = 14;
inline constexpr int exponentBias = 1023;

/// A thread's entries of its block's strip: four neighbouring vectors in each of two rows. Their heads are four words
/// of the tensor cores' right operand, in the order of the columns that a mixed tile's Plane has.
struct StripPart {
    Quad<double> rows[2] = {};

    /// Of a quad, within the strip.
    static __device__ int placeOf(int row)
    {
        const auto warp = static_cast<int>(threadIdx.x / lanesPerWarp);
        return (warp % 2 * 16 + row * 8 + laneIndex() % 4 * 2 + warp / 2) * static_cast<int>(vectorCount) +
               firstVector();
    }

    static __device__ int firstVector() { return laneIndex() / 4 * 4; }

    static __device__ StripPart from(const double* strip)
    {
        return {{*reinterpret_cast<const Quad<double>*>(strip + placeOf(0)),
                 *reinterpret_cast<const Quad<double>*>(strip + placeOf(1))}};
    }

    __device__ double& operator[](int own) { return rows[own / 4].values[own % 4]; }

    __device__ void to(double* strip) const
    {
        *reinterpret_cast<Quad<double>*>(strip + placeOf(0)) = rows[0];
        *reinterpret_cast<Quad<double>*>(strip + placeOf(1)) = rows[1];
    }

    /// For a whole thread block, whose number is that of the strip.
    __device__ void store(const VectorsView& vectors)
    {
        to(vectors.entries + Index{blockIdx.x} * stripEntries);
        const int exponent = largestExponent();
        if (threadIdx.x == 0 || threadIdx.x == lanesPerWarp / 2) {
            vectors.exponents[2 * blockIdx.x + threadIdx.x / (lanesPerWarp / 2)] = exponent;
        }
        const double scale = __hiloint2double((2 * exponentBias + stripHeadExponent - exponent) << 20, 0);
        Packet<__half2> head;
        Packet<__half2> tail;
#pragma unroll
        for (int vector = 0; vector < 4; ++vector) {
            const float2 pair{static_cast<float>(scale * rows[0].values[vector]),
                              static_cast<float>(scale * rows[1].values[vector])};
            head.values[vector] = __float22half2_rn(pair);
            const float2 rounded = __half22float2(head.values[vector]);
            tail.values[vector] = __floats2half2_rn(pair.x - rounded.x, pair.y - rounded.y);
        }
        auto* packets = reinterpret_cast<Packet<__half2>*>(vectors.halves) + Index{blockIdx.x} * 2 * stripThreads;
        packets[threadIdx.x] = head;
        packets[stripThreads + threadIdx.x] = tail;
    }

private:
    /// In this thread's half of the vectors. It is never so small that the scale would overflow.
    __device__ int largestExponent()
    {
        __shared__ int ofWarps[stripWarps][2];
        int exponent = 2 * stripHeadExponent;
#pragma unroll
        for (int own = 0; own < 8; ++own) {
            exponent = max(exponent, __double2hiint((*this)[own]) >> 20 & 0x7ff);
        }
        for (int distance = lanesPerWarp / 4; distance > 0; distance /= 2) {
            exponent = max(exponent, __shfl_xor_sync(allLanes, exponent, distance));
        }
        const int half = laneIndex() / (lanesPerWarp / 2);
        if (laneIndex() % (lanesPerWarp / 2) == 0) {
            ofWarps[threadIdx.x / lanesPerWarp][half] = exponent;
        }
        __syncthreads();
        for (const auto& ofWarp : ofWarps) {
            exponent = max(exponent, ofWarp[half]);
        }
        return exponent;
    }
};

} // namespace spamm::cuda
