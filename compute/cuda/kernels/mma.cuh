#pragma once

#include "compute/cuda/kernels/common.cuh"

// The warp-wide tensor-core instructions. Each adds a 16×8 product to four sums per lane: with g = lane / 4 and
// t = lane % 4, they are (g, 2t), (g, 2t + 1), (g + 8, 2t) and (g + 8, 2t + 1).
namespace spamm::cuda {

/// Four 32-bit registers of an operand.
struct Fragment {
    std::uint32_t words[4];
};

/// Loads four 8×8 matrices of 16-bit values. Lanes 8i to 8i + 7 give the shared addresses of the rows of matrix i.
__device__ inline Fragment loadMatrices(std::uint32_t rowAddress)
{
    Fragment loaded;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(loaded.words[0]), "=r"(loaded.words[1]), "=r"(loaded.words[2]), "=r"(loaded.words[3])
                 : "r"(rowAddress)
                 : "memory");
    return loaded;
}

__device__ inline Fragment loadMatricesTransposed(std::uint32_t rowAddress)
{
    Fragment loaded;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(loaded.words[0]), "=r"(loaded.words[1]), "=r"(loaded.words[2]), "=r"(loaded.words[3])
                 : "r"(rowAddress)
                 : "memory");
    return loaded;
}

/// Stands for fp32 values whose low 13 bits the tensor cores ignore.
struct Tf32 {};

/// Rounds to nearest, so that ignoring the low bits adds no bias.
__device__ inline std::uint32_t toTf32(float value)
{
    return (__float_as_uint(value) + 0x1000U) & 0xffffe000U;
}

#define SPAMM_MMA(shapeAndTypes)                                                                                       \
    asm("mma.sync.aligned." shapeAndTypes " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"                     \
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])                                                   \
        : "r"(a.words[0]), "r"(a.words[1]), "r"(a.words[2]), "r"(a.words[3]), "r"(b0), "r"(b1))

/// The depth is 16 for the 16-bit types and 8 for tf32. Turing has fp16 alone, and at depth 8; the host never asks
/// it for the others.
template <typename Operand>
__device__ void mma(float* sums, const Fragment& a, std::uint32_t b0, std::uint32_t b1)
{
#if __CUDA_ARCH__ >= 800
    if constexpr (std::is_same_v<Operand, __half>) {
        SPAMM_MMA("m16n8k16.row.col.f32.f16.f16.f32");
    } else if constexpr (std::is_same_v<Operand, __nv_bfloat16>) {
        SPAMM_MMA("m16n8k16.row.col.f32.bf16.bf16.f32");
    } else {
        SPAMM_MMA("m16n8k8.row.col.f32.tf32.tf32.f32");
    }
#else
    if constexpr (!std::is_same_v<Operand, __half>) {
        __trap();
    }
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%8}, {%0,%1,%2,%3};"
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%6,%7}, {%9}, {%0,%1,%2,%3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a.words[0]), "r"(a.words[1]), "r"(a.words[2]), "r"(a.words[3]), "r"(b0), "r"(b1));
#endif
}

#undef SPAMM_MMA

/// A 16×16 block of eight sums per lane: `b` holds the left half's two words, then the right half's.
template <typename Operand>
__device__ void mmaBlock(float* sums, const Fragment& a, const Fragment& b)
{
    mma<Operand>(sums, a, b.words[0], b.words[1]);
    mma<Operand>(sums + 4, a, b.words[2], b.words[3]);
}

struct FourSums {
    double values[4];
};

/// For Turing, which has no instruction for fp64, and passes the operands around. Inlined, its 128 shuffles would keep
/// ptxas busy for minutes.
__device__ __noinline__ inline FourSums shuffledMmaFp64(FourSums sums, double a0, double a1, double a2, double a3,
                                                        double b0, double b1)
{
    const double a[] = {a0, a1, a2, a3};
    const double b[] = {b0, b1};
#pragma unroll
    for (int k = 0; k < 8; ++k) {
#pragma unroll
        for (int sum = 0; sum < 4; ++sum) {
            sums.values[sum] =
                fma(__shfl_sync(allLanes, a[k / 4 * 2 + sum / 2], laneIndex() / 4 * 4 + k % 4),
                    __shfl_sync(allLanes, b[k / 4], (laneIndex() % 4 * 2 + sum % 2) * 4 + k % 4), sums.values[sum]);
        }
    }
    return sums;
}

/// Depth 8, with operands laid out as for tf32.
__device__ inline void mmaFp64(double* sums, const double* a, const double* b)
{
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
        : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#elif __CUDA_ARCH__ >= 800
#pragma unroll
    for (int part = 0; part < 4; ++part) {
        asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
            : "+d"(sums[part % 2 * 2]), "+d"(sums[part % 2 * 2 + 1])
            : "d"(a[part]), "d"(b[part / 2]));
    }
#else
    const FourSums added = shuffledMmaFp64({{sums[0], sums[1], sums[2], sums[3]}}, a[0], a[1], a[2], a[3], b[0], b[1]);
#pragma unroll
    for (int sum = 0; sum < 4; ++sum) {
        sums[sum] = added.values[sum];
    }
#endif
}

} // namespace spamm::cuda
