#pragma once

#include "compute/cuda/kernels/mma.cuh"

// Hopper's asynchronous products, issued by a warpgroup of four warps. Each warp gets 16 of the 64 rows, with its
// sums placed as a row of mma() results would be.
namespace spamm::cuda::hopper {

inline constexpr int warpsPerGroup = 4;

/// Tells the tensor cores how an operand lies in shared memory. Strides are in bytes.
class Descriptor {
public:
    enum class Swizzle : std::uint32_t { Bytes128 = 1, Bytes64 = 2 };

    __device__ Descriptor(const void* start, std::uint32_t leadingStride, std::uint32_t eightRowStride, Swizzle swizzle)
        : m_low((sharedAddress(start) & 0x3ffffU) >> 4U | leadingStride >> 4U << 16U),
          m_high(eightRowStride >> 4U | static_cast<std::uint32_t>(swizzle) << 30U)
    {
    }

    __device__ Descriptor operator+(std::size_t bytes) const
    {
        Descriptor moved = *this;
        moved.m_low += static_cast<std::uint32_t>(bytes >> 4U);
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
__device__ void awaitProducts(float* sums)
{
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
#pragma unroll
    for (int sum = 0; sum < Count; ++sum) {
        asm volatile("" : "+f"(sums[sum])::"memory");
    }
}

// clang-format off
#define SPAMM_SUMS_8(access, at) access(sums[at]), access(sums[(at) + 1]), access(sums[(at) + 2]), access(sums[(at) + 3]), \
    access(sums[(at) + 4]), access(sums[(at) + 5]), access(sums[(at) + 6]), access(sums[(at) + 7])
#define SPAMM_SUMS_32(access, at) \
    SPAMM_SUMS_8(access, at), SPAMM_SUMS_8(access, (at) + 8), SPAMM_SUMS_8(access, (at) + 16), SPAMM_SUMS_8(access, (at) + 24)
#define SPAMM_FIRST_32 "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15," \
    "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define SPAMM_NEXT_32 ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47," \
    "%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define SPAMM_LAST_64 ",%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79" \
    ",%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95" \
    ",%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111" \
    ",%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"
#define SPAMM_OPERANDS "r"(a.words[0]), "r"(a.words[1]), "r"(a.words[2]), "r"(a.words[3]), "l"(b.bits())

// The flags say whether to add to the sums, the signs of the operands, and whether b has k down its columns.
#define SPAMM_WGMMA_64(depthAndTypes, access, flags) asm volatile( \
    "wgmma.mma_async.sync.aligned.m64n64" depthAndTypes " {" SPAMM_FIRST_32 "}, {%32,%33,%34,%35}, %36, " flags ";" \
    : SPAMM_SUMS_32(access, 0) : SPAMM_OPERANDS)
#define SPAMM_WGMMA_128(depthAndTypes, access, flags) asm volatile( \
    "wgmma.mma_async.sync.aligned.m64n128" depthAndTypes " {" SPAMM_FIRST_32 SPAMM_NEXT_32 "}, " \
    "{%64,%65,%66,%67}, %68, " flags ";" : SPAMM_SUMS_32(access, 0), SPAMM_SUMS_32(access, 32) : SPAMM_OPERANDS)
#define SPAMM_WGMMA_256(depthAndTypes, access, flags) asm volatile( \
    "wgmma.mma_async.sync.aligned.m64n256" depthAndTypes " {" SPAMM_FIRST_32 SPAMM_NEXT_32 SPAMM_LAST_64 "}, " \
    "{%128,%129,%130,%131}, %132, " flags ";" : SPAMM_SUMS_32(access, 0), SPAMM_SUMS_32(access, 32), \
    SPAMM_SUMS_32(access, 64), SPAMM_SUMS_32(access, 96) : SPAMM_OPERANDS)
// clang-format on

/// sums += a·b, at depth 16 and for 128 columns.
template <typename Input>
__device__ void addProduct(float* sums, const Fragment& a, Descriptor b)
{
    if constexpr (std::is_same_v<Input, __half>) {
        SPAMM_WGMMA_128("k16.f32.f16.f16", "+f", "1, 1, 1, 1");
    } else {
        SPAMM_WGMMA_128("k16.f32.bf16.bf16", "+f", "1, 1, 1, 1");
    }
}

/// sums += a·bᵀ in fp16, at depth 16 and for 128 columns, with both in shared memory.
__device__ inline void addSharedProduct(float* sums, Descriptor a, Descriptor b)
{
    asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {" SPAMM_FIRST_32 SPAMM_NEXT_32
                 "}, %64, %65, 1, 1, 1, 0, 0;"
                 : SPAMM_SUMS_32("+f", 0), SPAMM_SUMS_32("+f", 32)
                 : "l"(a.bits()), "l"(b.bits()));
}

/// sums += a·bᵀ, at depth 8 and for 128 or 256 columns.
template <int Cols>
__device__ void addTf32Product(float* sums, const Fragment& a, Descriptor b)
{
    if constexpr (Cols == 256) {
        SPAMM_WGMMA_256("k8.f32.tf32.tf32", "+f", "1, 1, 1");
    } else {
        SPAMM_WGMMA_128("k8.f32.tf32.tf32", "+f", "1, 1, 1");
    }
}

/// sums = a·bᵀ, at depth 16 and for 2·Count columns.
template <int Count>
__device__ void setBf16Product(float (&sums)[Count], const Fragment& a, Descriptor b)
{
    if constexpr (Count == 64) {
        SPAMM_WGMMA_128("k16.f32.bf16.bf16", "=f", "0, 1, 1, 0");
    } else {
        SPAMM_WGMMA_64("k16.f32.bf16.bf16", "=f", "0, 1, 1, 0");
    }
}

/// sums += a·bᵀ, likewise.
template <int Count>
__device__ void addBf16Product(float (&sums)[Count], const Fragment& a, Descriptor b)
{
    if constexpr (Count == 64) {
        SPAMM_WGMMA_128("k16.f32.bf16.bf16", "+f", "1, 1, 1, 0");
    } else {
        SPAMM_WGMMA_64("k16.f32.bf16.bf16", "+f", "1, 1, 1, 0");
    }
}

} // namespace spamm::cuda::hopper
