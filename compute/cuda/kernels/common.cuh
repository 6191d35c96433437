#pragma once

#include "compute/cuda/kernels/views.h"
#include "compute/cuda/runtime.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdint>
#include <type_traits>

namespace spamm::cuda {

inline constexpr int lanesPerWarp = 32;
inline constexpr unsigned allLanes = 0xffffffffU;

inline unsigned gridFor(Index items, int perThreadBlock)
{
    return static_cast<unsigned>(ceilDiv(items, perThreadBlock));
}

/// Calls the function with a value of the type in which the precision stores A and B.
template <typename Function>
void withInputType(Precision precision, const Function& function)
{
    switch (precision) {
    case Precision::Fp64: function(double{}); break;
    case Precision::Fp16: function(__half{}); break;
    case Precision::Bf16: function(__nv_bfloat16{}); break;
    case Precision::Fp32:
    case Precision::Tf32: function(float{}); break;
    }
}

template <typename Input>
using SumOf = std::conditional_t<std::is_same_v<Input, double>, double, float>;

template <typename T>
__device__ T* elementAt(const MatrixView& matrix, Index row, Index col)
{
    return reinterpret_cast<T*>(matrix.data) + row * matrix.stride + col;
}

/// As many elements as one 16-byte access moves.
template <typename T>
struct alignas(16) Packet {
    static constexpr int size = 16 / sizeof(T);
    T values[size];
};

__device__ inline int laneIndex()
{
    return static_cast<int>(threadIdx.x % lanesPerWarp);
}

/// Passing it through a shuffle shows the compiler that it is the same across the warp.
__device__ inline int warpIndex()
{
    return __shfl_sync(allLanes, static_cast<int>(threadIdx.x / lanesPerWarp), 0);
}

__device__ inline Index globalThreadIndex()
{
    return static_cast<Index>(blockIdx.x) * blockDim.x + threadIdx.x;
}

/// Over aligned groups of lanes, in a fixed order. Every lane gets the result.
template <typename T>
__device__ T warpSum(T value, int lanes = lanesPerWarp)
{
    for (int distance = lanes / 2; distance > 0; distance /= 2) {
        value += __shfl_xor_sync(allLanes, value, distance);
    }
    return value;
}

__device__ inline double warpMax(double value)
{
    for (int distance = lanesPerWarp / 2; distance > 0; distance /= 2) {
        value = fmax(value, __shfl_xor_sync(allLanes, value, distance));
    }
    return value;
}

/// For a whole warp. Doubles that are not negative are ordered as their bits are.
__device__ inline void raiseTo(double* largest, double value)
{
    value = warpMax(value);
    if (laneIndex() == 0) {
        atomicMax(reinterpret_cast<long long*>(largest), __double_as_longlong(value));
    }
}

__device__ inline std::uint32_t sharedAddress(const void* pointer)
{
    return static_cast<std::uint32_t>(__cvta_generic_to_shared(pointer));
}

/// One branch around all the sums, which the compiler would otherwise turn into several instructions for each.
template <typename Sum, int Count>
__device__ void activate(Sum (&sums)[Count], const Activation& activation)
{
    if (activation.enabled) {
#pragma unroll
        for (Sum& sum : sums) {
            sum = activation(sum);
        }
    }
}

/// C is written once and not read again, so it should not push A and B out of the cache.
template <typename Sum>
__device__ void storeResultPair(Sum* to, Sum first, Sum second)
{
    if constexpr (std::is_same_v<Sum, double>) {
        asm volatile("st.global.cs.v2.f64 [%0], {%1,%2};" ::"l"(to), "d"(first), "d"(second));
    } else {
        asm volatile("st.global.cs.v2.f32 [%0], {%1,%2};" ::"l"(to), "f"(first), "f"(second));
    }
}

__device__ inline void storeResultQuad(float* to, float4 values)
{
    asm volatile("st.global.cs.v4.f32 [%0], {%1,%2,%3,%4};" ::"l"(to), "f"(values.x), "f"(values.y), "f"(values.z),
                 "f"(values.w));
}

} // namespace spamm::cuda
