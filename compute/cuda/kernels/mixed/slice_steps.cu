#include "compute/cuda/kernels/mixed/pairs.cuh"
#include "compute/cuda/kernels/mixed/slices.h"

// Which pairs of patches are better multiplied slice by slice than tile by tile. A warp takes a job.
namespace spamm::cuda::mixed {
namespace {

/// The time of a step, in products of two tiles' heads.
constexpr int costOfStep = 4;

struct WeighedPair {
    SliceSteps steps;
    int validProducts = 0;
    int saving = 0;
};

__device__ float largestOf(const float (&norms)[tilesAcross])
{
    return fmaxf(fmaxf(norms[0], norms[1]), fmaxf(norms[2], norms[3]));
}

__device__ WeighedPair weighed(const SliceProduct& product, const Job& job, const Pair<int>& pair)
{
    const SlicedPatch left = product.left.patches[pair.first];
    const SlicedPatch right = product.right.patches[pair.second];
    const double scale = powerOfTwo(product.left.exponent + product.right.exponent);
    const double threshold = scale * product.formula.threshold;
    const Limits limits{scale * product.formula.limits.tail, scale * product.formula.limits.exact};
    const bool isTriangle = product.isSymmetric && job.row == job.col;
    WeighedPair found{{left.run, right.run}};
    int cost = 0;
#pragma unroll
    for (int l = 0; l < tilesAcross; ++l) {
        const double a = largestOf(left.norms[l]);
        const double b = largestOf(right.norms[l]);
        if (a * b < threshold) {
            continue;
        }
        // The subnormal numbers of fp16 round a tile by up to 2⁻²⁰, however small it is.
        if (a * b >= limits.exact || fmax(a, b) * 0x1p-20 >= threshold) {
            return {};
        }
        int valid = 0;
        int withTails = 0;
#pragma unroll
        for (int tile = 0; tile < patchTiles; ++tile) {
            const double size = double{left.norms[l][tile / tilesAcross]} * right.norms[l][tile % tilesAcross];
            const bool isComputed = !isTriangle || tile / tilesAcross <= tile % tilesAcross;
            valid += isComputed && size >= threshold ? 1 : 0;
            withTails += isComputed && size >= limits.tail ? 1 : 0;
        }
        const auto tailOf = [&](const SliceRun& run) {
            return withTails > 0 ? run.parts >> (tilesAcross + l) & 1U : 0U;
        };
        const unsigned tails = tailOf(left.run) | tailOf(right.run) << tilesAcross;
        found.steps.steps |= (tails | (valid > 0 ? 1U << 2 * tilesAcross : 0U)) << l;
        found.validProducts += valid;
        cost += valid + withTails * __popc(tails);
    }
    found.saving = max(cost - costOfStep * __popc(found.steps.steps), 0);
    return found;
}

/// Calls visit(pair, word) for each word of 32 links of the left factor, with one in each lane.
template <typename Visit>
__device__ void forPairsOf(const SliceProduct& product, const Job& job, const Visit& visit)
{
    for (int link = 0; link < job.left.count; link += lanesPerWarp) {
        Pair<int> pair[1];
        findPairs(product.formula, job, link + laneIndex(), nullptr, pair);
        visit(pair[0].second < 0 ? WeighedPair{} : weighed(product, job, pair[0]), link / lanesPerWarp);
    }
}

__global__ void weighSlices(const __grid_constant__ SliceProduct product, int stride, unsigned long long* saved)
{
    int sum = 0;
    forPairsOf(product, product.jobs[Index{blockIdx.x} * stride],
               [&](const WeighedPair& pair, int /*word*/) { sum += pair.saving; });
    takeFrom(saved, static_cast<unsigned long long>(warpSum(sum)));
}

__global__ void listSteps(const __grid_constant__ SliceProduct product)
{
    const HeadStart& start = product.formula.headStart;
    const int job = start.firstJob + static_cast<int>(blockIdx.x);
    HeadStart::Counts counts;
    forPairsOf(product, product.jobs[job], [&](const WeighedPair& pair, int word) {
        const unsigned taken = ballotOf(pair.saving > 0);
        if (pair.saving > 0) {
            product.stepsOf(job)[counts.links + placeInBallot(taken)] = pair.steps;
            counts.validProducts += pair.validProducts;
        }
        counts.links += __popc(taken);
        if (laneIndex() == 0) {
            start.takenOf(job)[word] = taken;
        }
    });
    counts.validProducts = warpSum(counts.validProducts);
    if (laneIndex() == 0) {
        start.counts[blockIdx.x] = counts;
    }
}

} // namespace

void launchWeighSlices(const SliceProduct& product, int jobs, int stride, unsigned long long* saved,
                       cudaStream_t stream)
{
    weighSlices<<<gridFor(jobs, stride), lanesPerWarp, 0, stream>>>(product, stride, saved);
    check(cudaGetLastError());
}

void launchListSteps(const SliceProduct& product, int jobs, cudaStream_t stream)
{
    listSteps<<<gridFor(jobs, 1), lanesPerWarp, 0, stream>>>(product);
    check(cudaGetLastError());
}

} // namespace spamm::cuda::mixed
