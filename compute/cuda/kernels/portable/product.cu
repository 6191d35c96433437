#include "compute/cuda/kernels/portable/product.h"

#include "compute/core/norm.h"
#include "compute/cuda/kernels/portable/launch.cuh"

namespace spamm::cuda::portable {
namespace {

template <typename Math>
__global__ void __launch_bounds__(threads, threadBlocksPerMultiprocessor<Math>)
    product(Schedule schedule, const __grid_constant__ Operands operands, NormsByDepth norms, double threshold,
            Activation activation)
{
    __shared__ WorkList list;
    Job job;
    if (!takeJob(schedule, job)) {
        return;
    }
    BandAdder<Math> adder(operands, job.patch, list, sharedStages<typename Math::Input>());
    if (job.work > 0) {
        adder.add(norms, {threshold, INFINITY});
    }
    adder.sums().store(operands.c, job.patch, activation);
}

} // namespace

void launchProduct(const Operands& operands, const NormsByDepth& norms, double threshold, const Activation& activation,
                   const Schedule& schedule, bool tensorCores, cudaStream_t stream)
{
    withMath<MmaTf32>(operands.precision, tensorCores, [&]<typename Math>(Math) {
        launchOverPatches<Math>(product<Math>, schedule, stream, operands, norms, positiveThreshold(threshold),
                                activation);
    });
}

} // namespace spamm::cuda::portable
