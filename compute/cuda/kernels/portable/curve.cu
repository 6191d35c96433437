#include "compute/cuda/kernels/portable/curve.h"

#include "compute/core/norm.h"
#include "compute/cuda/kernels/portable/launch.cuh"

namespace spamm::cuda::portable {
namespace {

/// The sum over the thread block, in a fixed order, for thread 0. A barrier must lie between two calls.
__device__ double threadBlockSum(double value)
{
    __shared__ double ofWarp[warps];
    value = warpSum(value);
    if (laneIndex() == 0) {
        ofWarp[threadIdx.x / lanesPerWarp] = value;
    }
    __syncthreads();
    return warpSum(threadIdx.x < warps ? ofWarp[threadIdx.x] : 0.0, warps);
}

template <typename Math>
__global__ void __launch_bounds__(threads, threadBlocksPerMultiprocessor<Math>)
    squaresOfBands(Schedule schedule, const __grid_constant__ Operands operands, NormsByDepth norms, CurveView curve,
                   double smallestProduct)
{
    __shared__ WorkList list;
    Job job;
    if (!takeJob(schedule, job)) {
        return;
    }
    BandAdder<Math> adder(operands, job.patch, list, sharedStages<typename Math::Input>());
    double squares = 0.0;
    for (int point = 0; point < curve.count; ++point) {
        const Band band{fmax(point > 0 ? curve.thresholds[point - 1] : 0.0, smallestProduct), curve.thresholds[point]};
        if (job.work > 0 && adder.add(norms, band)) {
            squares = threadBlockSum(adder.sums().sumOfSquares());
        }
        if (threadIdx.x == 0) {
            curve.squaresOfPatches[Index{point} * schedule.jobCount() + job.index] = squares;
        }
    }
}

/// One thread block for each point.
__global__ void sumOverPatches(CurveView curve, int patchCount)
{
    const double* squares = curve.squaresOfPatches + Index{blockIdx.x} * patchCount;
    double sum = 0.0;
    for (auto patch = static_cast<int>(threadIdx.x); patch < patchCount; patch += threads) {
        sum += squares[patch];
    }
    sum = threadBlockSum(sum);
    if (threadIdx.x == 0) {
        curve.errors[blockIdx.x] = sqrt(sum);
    }
}

} // namespace

void launchCurve(const Operands& operands, const NormsByDepth& norms, const CurveView& curve, const Schedule& schedule,
                 bool tensorCores, cudaStream_t stream)
{
    withMath<MmaThreeTf32>(operands.precision, tensorCores, [&]<typename Math>(Math) {
        launchOverPatches<Math>(squaresOfBands<Math>, schedule, stream, operands, norms, curve, positiveThreshold(0.0));
    });
    sumOverPatches<<<curve.count, threads, 0, stream>>>(curve, schedule.jobCount());
    check(cudaGetLastError());
}

} // namespace spamm::cuda::portable
