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
    static constexpr int stages = sizeof(Input) == sizeof(double) ? 3 : 5;
    static_assert(sizeof(Slice<Input>::a) % 256 == 0 && sizeof(Slice<Input>::b) % 256 == 0);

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
__device__ void loadStep(const TensorMap& a, const TensorMap& b, const Step<Fp64Jobs>& step,
                         Slice<Input> (&stage)[slices], CopyBatch& copies)
{
#pragma unroll
    for (int half = 0; half < 2; ++half) {
#pragma unroll
        for (int slice = 0; slice < slices; ++slice) {
            copies.addOfA(a, step.a[half], slice * blockEdge, stage[slice].a[half]);
            copies.addOfB(b, step.b[half], slice * blockEdge, 0, stage[slice].b[half]);
        }
    }
}

/// With `Corrects`, the blocks that get no product keep what they have.
template <typename Input, bool Corrects>
__global__ void __launch_bounds__(threads, 1)
    fp64Product(Schedule schedule, const __grid_constant__ TensorMap a, const __grid_constant__ TensorMap b,
                const __grid_constant__ MatrixView c)
{
    using Sums = DealtSums<MmaFp64<Input>>;
    auto& [ring, pipeline] = dynamicShared<Shared<Input>>();
    pipeline.initialise();
    const int warp = warpIndex();
    if (warp >= multiplyingWarps) {
        giveUpRegisters<40>();
        if (warp == loadingWarp) {
            pipeline.produce(schedule, [&](int stage, const Step<Fp64Jobs>& step, CopyBatch& copies) {
                loadStep(a, b, step, ring[stage], copies);
            });
        }
    } else {
        takeRegisters<232>();
        BlockMask touched = 0;
        pipeline.consume(
            Sums(warp),
            [&](Sums& sums, auto cursor, const StepMask<Fp64Jobs>& mask) {
#pragma unroll 1
                for (int slice = 0; slice < slices; ++slice) {
                    const BlockMask blocks = maskOfSlice(mask, slice);
                    sums.add(ring[cursor.stage][slice], blocks);
                    touched |= blocks;
                }
            },
            [&](Sums& sums, const Targets<Fp64Jobs>& targets) {
                sums.store(c, targets.of[0], Corrects ? touched : ~BlockMask{0});
                touched = 0;
            });
    }
}

template <typename Input, bool Corrects = false>
void launch(const Operands& operands, const Schedule& schedule, cudaStream_t stream)
{
    launchResident<Shared<Input>>(fp64Product<Input, Corrects>, schedule, stream,
                                  tensorMap(operands.a, operands.precision, quarterEdge, Slice<Input>::pitchA),
                                  tensorMap(operands.b, operands.precision, blockEdge, Slice<Input>::pitchB),
                                  operands.c);
}

} // namespace

void launchFp64Product(const Operands& operands, const Schedule& schedule, cudaStream_t stream)
{
    (operands.precision == Precision::Fp64 ? launch<double> : launch<float>)(operands, schedule, stream);
}

void launchCorrectionProduct(const Operands& operands, const Schedule& schedule, cudaStream_t stream)
{
    launch<float, true>(operands, schedule, stream);
}

} // namespace spamm::cuda::hopper
