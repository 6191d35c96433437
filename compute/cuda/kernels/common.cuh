#pragma once

#include "compute/cuda/kernels/views.h"
#include "compute/cuda/runtime/runtime.h"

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
    case Precision::Mixed:
    case Precision::Fp64: function(double{}); break;
    case Precision::Fp16: function(__half{}); break;
    case Precision::Bf16: function(__nv_bfloat16{}); break;
    case Precision::Fp32:
    case Precision::Tf32: function(float{}); break;
    }
}

/// Calls the function with a value of the type in which a product of this precision is stored.
template <typename Function>
void withResultType(Precision precision, const Function& function)
{
    if (precision == Precision::Fp64) {
        function(double{});
    } else {
        function(float{});
    }
}

template <typename Input>
using SumOf = std::conditional_t<std::is_same_v<Input, double>, double, float>;

/// Entry (row, col) of the quarter in a slot.
template <typename T>
__device__ T* entryAt(std::byte* entries, Index slot, int row, int col)
{
    return reinterpret_cast<T*>(entries) + slot * quarterEntries + (row * quarterEdge + col);
}

/// Entry (row, col) of a patch, or null where its quarter is not stored.
template <typename T>
__device__ T* entryAt(std::byte* entries, const Quarters& quarters, int row, int col)
{
    const int slot = quarters.at(row / quarterEdge, col / quarterEdge);
    return slot < 0 ? nullptr : entryAt<T>(entries, slot, row % quarterEdge, col % quarterEdge);
}

/// A quarter from one of its entries on, in a matrix whose array may be a caller's.
template <typename T>
class Corner {
public:
    __device__ Corner(const MatrixView& matrix, int slot, int row, int col) : m_pitch(matrix.array.pitch)
    {
        row += matrix.array.firstRowOf(slot);
        col += matrix.array.firstColOf(slot);
        m_first = reinterpret_cast<T*>(matrix.entries) + (Index{row} * m_pitch + col);
        m_rowsLeft = matrix.array.rows - row;
        m_colsLeft = matrix.array.cols - col;
    }

    /// Rows are whole packets, so this holds for all entries of one.
    __device__ bool has(int down, int right = 0) const { return down < m_rowsLeft && right < m_colsLeft; }
    __device__ T* at(int down, int right = 0) const { return m_first + (Index{down} * m_pitch + right); }

private:
    T* m_first = nullptr;
    int m_pitch;
    int m_rowsLeft = 0;
    int m_colsLeft = 0;
};

/// As many elements as one 16-byte access moves.
template <typename T>
struct alignas(16) Packet {
    static constexpr int size = 16 / sizeof(T);
    T values[size];
};

/// Four neighbouring entries, which start at a multiple of four.
template <typename T>
struct alignas(16) Quad {
    T values[4];
};

__device__ inline int laneIndex()
{
    return static_cast<int>(threadIdx.x % lanesPerWarp);
}

/// For a whole warp: the value that one lane has.
template <typename T>
__device__ T ofLane(T value, int lane)
{
    return __shfl_sync(allLanes, value, lane);
}

/// For a whole warp. Passing a value through a shuffle shows the compiler that it is the same in all lanes, so that it
/// needs no register in each.
__device__ inline int uniform(int value)
{
    return __shfl_sync(allLanes, value, 0);
}

/// Hides how a value came about, so that the compiler keeps it in a register rather than computing it anew in a loop.
template <typename T>
__device__ T pinned(T value)
{
    return __shfl_sync(allLanes, value, laneIndex());
}

__device__ inline int warpIndex()
{
    return uniform(static_cast<int>(threadIdx.x / lanesPerWarp));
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

/// Every lane gets the result.
template <typename T, typename Combine>
__device__ T warpCombine(T value, const Combine& combine)
{
    for (int distance = lanesPerWarp / 2; distance > 0; distance /= 2) {
        value = combine(value, __shfl_xor_sync(allLanes, value, distance));
    }
    return value;
}

__device__ inline double warpMax(double value)
{
    return warpCombine(value, [](double one, double other) { return fmax(one, other); });
}

__device__ inline unsigned ballotOf(bool vote)
{
    return __ballot_sync(allLanes, vote ? 1 : 0);
}

/// −1 if they are all zero.
__device__ inline int lowestBitOf(unsigned bits)
{
    return __ffs(static_cast<int>(bits)) - 1;
}

/// How many lanes below this one are set in a ballot: its place when a warp compacts a list.
__device__ inline int placeInBallot(unsigned ballot)
{
    return __popc(ballot & ((1U << laneIndex()) - 1));
}

/// Lets the first lane add to a counter, and tells every lane what it was before.
template <typename T>
__device__ T takeFrom(T* counter, std::type_identity_t<T> count)
{
    return __shfl_sync(allLanes, laneIndex() == 0 ? atomicAdd(counter, count) : T{0}, 0);
}

/// The first place from `low` up to `high` that is not before the one sought, or `high`.
template <typename Place, typename IsBefore>
__device__ Place partitionPoint(Place low, Place high, const IsBefore& isBefore)
{
    while (low < high) {
        const Place middle = low + (high - low) / 2;
        if (isBefore(middle)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/// For a whole warp. Doubles that are not negative are ordered as their bits are. Most warps do not exceed what is
/// already `known` of the largest, and need not queue up for its one address.
__device__ inline void raiseTo(double* largest, double value, double known = 0.0)
{
    value = warpMax(value);
    if (laneIndex() == 0 && value > known) {
        atomicMax(reinterpret_cast<long long*>(largest), __double_as_longlong(value));
    }
}

__device__ inline void prefetchToCache(const void* address)
{
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

__device__ inline std::uint32_t sharedAddress(const void* pointer)
{
    return static_cast<std::uint32_t>(__cvta_generic_to_shared(pointer));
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

template <typename Sum>
__device__ void storeResultPair(const Corner<Sum>& corner, int down, int right, std::type_identity_t<Sum> first,
                                std::type_identity_t<Sum> second)
{
    if (corner.has(down, right)) {
        storeResultPair(corner.at(down, right), first, second);
    }
}

__device__ inline void storeResultQuad(float* to, float4 values)
{
    asm volatile("st.global.cs.v4.f32 [%0], {%1,%2,%3,%4};" ::"l"(to), "f"(values.x), "f"(values.y), "f"(values.z),
                 "f"(values.w));
}

} // namespace spamm::cuda
