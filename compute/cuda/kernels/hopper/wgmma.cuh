#pragma once

#include "compute/cuda/kernels/mma.cuh"

// Hopper's asynchronous products, issued by a warpgroup of four warps. Each warp gets 16 of the 64 rows, with its
// sums placed as a row of mma() results would be.
namespace spamm::cuda::hopper {

inline constexpr int warpsPerGroup = 4;

/// Tells the tensor cores how an operand lies in shared memory. Strides are in bytes.
class Descriptor {
public:
    enum class Swizzle : std::uint32_t { None = 0, Bytes128 = 1 };

    __device__ Descriptor(const void* start, std::uint32_t leadingStride, std::uint32_t eightRowStride, Swizzle swizzle)
        : m_low((sharedAddress(start) & 0x3ffffU) >> 4U | leadingStride >> 4U << 16U),
          m_high(eightRowStride >> 4U | static_cast<std::uint32_t>(swizzle) << 30U)
    {
    }

    __device__ Descriptor operator+(int bytes) const
    {
        Descriptor moved = *this;
        moved.m_low += bytes >> 4;
        return moved;
    }

    __device__ std::uint64_t bits() const { return std::uint64_t{m_high} << 32U | m_low; }

private:
    std::uint32_t m_low;
    std::uint32_t m_high;
};

/// A group that only loads leaves its registers, down to Count for each thread, to the groups that multiply.
template <int Count>
__device__ void giveUpRegisters()
{
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Count));
}

template <int Count>
__device__ void takeRegisters()
{
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Count));
}

/// Needed after other instructions have touched the sums or the fragments.
__device__ inline void beginProducts()
{
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

__device__ inline void commitProducts()
{
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

/// Waits until at most Pending commits are unfinished, and keeps the compiler from reading the sums before that.
template <int Pending, int Count>
__device__ void awaitProducts(float (&sums)[Count])
{
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
#pragma unroll
    for (float& sum : sums) {
        asm volatile("" : "+f"(sum)::"memory");
    }
}

// clang-format off
#define SPAMM_SUMS_8(access, at) access(sums[at]), access(sums[at + 1]), access(sums[at + 2]), access(sums[at + 3]), \
    access(sums[at + 4]), access(sums[at + 5]), access(sums[at + 6]), access(sums[at + 7])
#define SPAMM_SUMS_32(access, at) \
    SPAMM_SUMS_8(access, at), SPAMM_SUMS_8(access, at + 8), SPAMM_SUMS_8(access, at + 16), SPAMM_SUMS_8(access, at + 24)
#define SPAMM_SUMS_64(access) SPAMM_SUMS_32(access, 0), SPAMM_SUMS_32(access, 32)
#define SPAMM_FIRST_32 "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15," \
    "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define SPAMM_FIRST_64 SPAMM_FIRST_32 ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47," \
    "%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define SPAMM_OPERANDS "r"(a.words[0]), "r"(a.words[1]), "r"(a.words[2]), "r"(a.words[3]), "l"(b.bits())
#define SPAMM_WGMMA "wgmma.mma_async.sync.aligned."

/// sums += a·b, 64×16×128, where the rows of both lie as in a row-major matrix.
template <typename Input>
__device__ void addProduct(float (&sums)[64], Descriptor a, Descriptor b)
{
    if constexpr (std::is_same_v<Input, __half>) {
        asm volatile(SPAMM_WGMMA "m64n128k16.f32.f16.f16 {" SPAMM_FIRST_64 "}, %64, %65, 1, 1, 1, 0, 1;"
                     : SPAMM_SUMS_64("+f") : "l"(a.bits()), "l"(b.bits()));
    } else {
        asm volatile(SPAMM_WGMMA "m64n128k16.f32.bf16.bf16 {" SPAMM_FIRST_64 "}, %64, %65, 1, 1, 1, 0, 1;"
                     : SPAMM_SUMS_64("+f") : "l"(a.bits()), "l"(b.bits()));
    }
}

/// sums += a·bᵀ, 64×8×128.
__device__ inline void addTf32Product(float (&sums)[64], const Fragment& a, Descriptor b)
{
    asm volatile(SPAMM_WGMMA "m64n128k8.f32.tf32.tf32 {" SPAMM_FIRST_64 "}, {%64,%65,%66,%67}, %68, 1, 1, 1;"
                 : SPAMM_SUMS_64("+f") : SPAMM_OPERANDS);
}

/// sums = a·bᵀ and sums += a·bᵀ, 64×16×128 or 64×16×64.
template <int Count>
__device__ void setBf16Product(float (&sums)[Count], const Fragment& a, Descriptor b)
{
    if constexpr (Count == 64) {
        asm volatile(SPAMM_WGMMA "m64n128k16.f32.bf16.bf16 {" SPAMM_FIRST_64 "}, {%64,%65,%66,%67}, %68, 0, 1, 1, 0;"
                     : SPAMM_SUMS_64("=f") : SPAMM_OPERANDS);
    } else {
        asm volatile(SPAMM_WGMMA "m64n64k16.f32.bf16.bf16 {" SPAMM_FIRST_32 "}, {%32,%33,%34,%35}, %36, 0, 1, 1, 0;"
                     : SPAMM_SUMS_32("=f", 0) : SPAMM_OPERANDS);
    }
}

template <int Count>
__device__ void addBf16Product(float (&sums)[Count], const Fragment& a, Descriptor b)
{
    if constexpr (Count == 64) {
        asm volatile(SPAMM_WGMMA "m64n128k16.f32.bf16.bf16 {" SPAMM_FIRST_64 "}, {%64,%65,%66,%67}, %68, 1, 1, 1, 0;"
                     : SPAMM_SUMS_64("+f") : SPAMM_OPERANDS);
    } else {
        asm volatile(SPAMM_WGMMA "m64n64k16.f32.bf16.bf16 {" SPAMM_FIRST_32 "}, {%32,%33,%34,%35}, %36, 1, 1, 1, 0;"
                     : SPAMM_SUMS_32("+f", 0) : SPAMM_OPERANDS);
    }
}
// clang-format on

#undef SPAMM_SUMS_8
#undef SPAMM_SUMS_32
#undef SPAMM_SUMS_64
#undef SPAMM_FIRST_32
#undef SPAMM_FIRST_64
#undef SPAMM_OPERANDS
#undef SPAMM_WGMMA

} // namespace spamm::cuda::hopper
