#include "compute/cuda/kernels/hopper/product.h"

#include "compute/cuda/kernels/dealt_sums.cuh"
#include "compute/cuda/kernels/hopper/pipeline.cuh"
#include "compute/cuda/kernels/hopper/tensor_map.h"

// wgmma has no fp64, so this is the portable arithmetic behind the copy engine. Warps never wait for each other, and
// one's loads hide behind another's products.
namespace spamm::cuda::hopper {
namespace {

constexpr int slices = Fp64Jobs::slicesPerStep;

template <typename Input>
struct Shared {
    static constexpr int stages = sizeof(Input) == sizeof(double) ? 3 : 4;
    static_assert(sizeof(Slice<Input>::a) % 128 == 0 && sizeof(Slice<Input>) % 128 == 0);

    Slice<Input> ring[stages][slices]; ///< The copies are wider than a slice, and so fill its padding.
    Pipeline<Fp64Jobs, stages> pipeline;
};

__device__ BlockMask maskOfSlice(const StepMask<Fp64Jobs>& mask, int slice)
{
    const auto words = *reinterpret_cast<const uint4*>(mask.strips);
    const unsigned everySecondByte = 0x6420U + 0x1111U * slice;
    return BlockMask{__byte_perm(words.z, words.w, everySecondByte)} << 32U |
           __byte_perm(words.x, words.y, everySecondByte);
}

template <typename Input>
__global__ void __launch_bounds__(threads, 1)
    fp64Product(Schedule schedule, const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
                MatrixView c, Activation activation)
{
    using Sums = DealtSums<MmaFp64<Input>>;
    auto& [ring, pipeline] = dynamicShared<Shared<Input>>();
    pipeline.initialise();
    const int warp = warpIndex();
    if (warp >= multiplyingWarps) {
        giveUpRegisters<40>();
        if (warp == loadingWarp) {
            pipeline.template produce<Input>(
                schedule, {schedule, c, activation}, [&](int stage, const auto& header, int k, CopyBatch& copies) {
#pragma unroll
                    for (int slice = 0; slice < slices; ++slice) {
                        copies.add(a, header.patch.row * patchEdge, k + slice * blockEdge, ring[stage][slice].a);
                        copies.add(b, k + slice * blockEdge, header.patch.col * patchEdge, ring[stage][slice].b);
                    }
                });
        }
    } else {
        takeRegisters<232>();
        pipeline.consume(
            Sums(warp),
            [&](Sums& sums, auto cursor, const StepMask<Fp64Jobs>& mask) {
#pragma unroll 1
                for (int slice = 0; slice < slices; ++slice) {
                    sums.add(ring[cursor.stage][slice], maskOfSlice(mask, slice));
                }
            },
            [&](Sums& sums, Patch patch) { sums.store(c, patch, activation); });
    }
}

template <typename Input>
void launch(const Operands& operands, const Activation& activation, const Schedule& schedule, cudaStream_t stream)
{
    launchResident<Shared<Input>>(fp64Product<Input>, schedule, stream,
                                  tensorMap(operands.a, operands.precision, patchEdge, Slice<Input>::pitchA),
                                  tensorMap(operands.b, operands.precision, blockEdge, Slice<Input>::pitchB),
                                  operands.c, activation);
}

} // namespace

void launchFp64Product(const Operands& operands, const Activation& activation, const Schedule& schedule,
                       cudaStream_t stream)
{
    (operands.precision == Precision::Fp64 ? launch<double> : launch<float>)(operands, activation, schedule, stream);
}

} // namespace spamm::cuda::hopper
