#include "compute/cuda/kernels/portable/product.h"

#include "compute/cuda/kernels/portable/launch.cuh"

namespace spamm::cuda::portable {
namespace {

template <typename Math>
__global__ void __launch_bounds__(threads, threadBlocksPerMultiprocessor<Math>)
    product(Schedule schedule, const __grid_constant__ Operands operands)
{
    __shared__ WorkList list;
    Job job;
    if (!takeJob(schedule, job)) {
        return;
    }
    BandAdder<Math> adder(operands, schedule, job, list, sharedStages<typename Math::Input>());
    adder.add({schedule.threshold, INFINITY});
    adder.sums().store(operands.c, job.first);
}

} // namespace

void launchProduct(const Operands& operands, const Schedule& schedule, bool tensorCores, cudaStream_t stream)
{
    const auto launch = [&]<typename Math>(Math) {
        launchOverPatches<Math>(product<Math>, schedule, schedule.roomForJobs(), stream, operands);
    };
    if (tensorCores) {
        launch(MmaFp64<double>{});
    } else {
        withInputType(operands.precision, [&]<typename Input>(Input) { launch(FusedMultiplyAdd<Input>{}); });
    }
}

} // namespace spamm::cuda::portable
