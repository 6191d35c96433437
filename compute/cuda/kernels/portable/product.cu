#include "compute/cuda/kernels/portable/product.h"

#include "compute/core/norm.h"
#include "compute/cuda/kernels/portable/launch.cuh"

namespace spamm::cuda::portable {
namespace {

template <typename Math>
__global__ void __launch_bounds__(threads, threadBlocksPerMultiprocessor<Math>)
    product(Schedule schedule, const __grid_constant__ Operands operands, NormMapsView norms, double threshold,
            Activation activation)
{
    using Sum = Math::Sum;
    __shared__ WorkList list;
    PatchJob job;
    if (!takeJob(schedule, job)) {
        return;
    }
    PatchSums<Math> sums(operands, job.patch, list, sharedStages<typename Math::Input>());
    if (job.work > 0) {
        sums.add(norms, {threshold, INFINITY});
    }
    sums.apply(activation);
    Sum* corner = elementAt<Sum>(operands.c, Index{job.patch.row} * patchEdge, Index{job.patch.col} * patchEdge);
    sums.forEachPair([&](int row, int col, Sum first, Sum second) {
        storeResultPair(corner + row * operands.c.stride + col, first, second);
    });
}

} // namespace

void launchProduct(const Operands& operands, const NormMapsView& norms, double threshold, const Activation& activation,
                   const Schedule& schedule, bool tensorCores, cudaStream_t stream)
{
    withMath<MmaTf32>(operands.precision, tensorCores, [&]<typename Math>(Math) {
        launchOverPatches<Math>(product<Math>, schedule, stream, operands, norms, positiveThreshold(threshold),
                                activation);
    });
}

} // namespace spamm::cuda::portable
