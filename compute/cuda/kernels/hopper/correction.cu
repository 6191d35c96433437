#include "compute/cuda/kernels/hopper/product.h"

#include "compute/cuda/kernels/block_mask.cuh"
#include "compute/cuda/kernels/chained_launch.cuh"
#include "compute/cuda/kernels/patch_rows.cuh"
#include "compute/cuda/kernels/schedule/step.cuh"

// Turns the schedule of a finished split product into one for the tiles of C that its uneven factors may have spoilt.
// Each tile is judged by its own products alone, so its bits do not depend on the tiles that share its patch.
namespace spamm::cuda::hopper {
namespace {

constexpr int warps = 4;
constexpr int slices = SplitJobs::slicesPerStep;
static_assert(slices == Fp64Jobs::slicesPerStep && sizeof(Step<SplitJobs>) == sizeof(Step<Fp64Jobs>));

/// The squares of the valid products of norms that one tile of C has.
template <int Edge>
class TileWeights {
public:
    static constexpr int side = patchEdge / Edge;

    __device__ void add(const Operands& operands, PatchPair pair, int tile, double threshold)
    {
        const auto unevenOf = [](const MatrixView& matrix, int record) {
            return matrix.unevenTiles ? matrix.unevenTiles[record] : 0;
        };
        const std::uint64_t unevenOfA = unevenOf(operands.a, pair.a);
        const std::uint64_t unevenOfB = unevenOf(operands.b, pair.b);
#pragma unroll
        for (int l = 0; l < side; ++l) {
            const int ofA = tile / side * side + l;
            const int ofB = l * side + tile % side;
            const double product = operands.a.norms[Index{pair.a} * (side * side) + ofA] *
                                   operands.b.norms[Index{pair.b} * (side * side) + ofB];
            const double square = product >= threshold ? product * product : 0.0;
            m_all += square;
            m_uneven += ((unevenOfA >> ofA | unevenOfB >> ofB) & 1U) != 0 ? square : 0.0;
        }
    }

    /// The product of two uneven tiles can have the product of their norms, and that of two even ones about 1/√Edge
    /// of it. So the uneven ones may make up a sixteenth of the tile.
    __device__ bool isSpoilt() const { return m_uneven * (16 * Edge) > m_all; }

private:
    double m_all = 0.0;
    double m_uneven = 0.0;
};

/// For a whole warp: the blocks of the spoilt tiles in a patch of C.
template <int Edge>
__device__ BlockMask spoiltBlocks(const Operands& operands, const PatchRecord& ofC, double threshold)
{
    constexpr int side = TileWeights<Edge>::side;
    constexpr int tilesEach = ceilDiv(side * side, lanesPerWarp);
    const auto ownTile = [](int own) { return (own * lanesPerWarp + laneIndex()) % (side * side); };
    TileWeights<Edge> weights[tilesEach];
    const PatchRow rowOfA = operands.a.patchRows[ofC.row];
    for (int first = 0; first < rowOfA.count; first += lanesPerWarp) {
        PatchPair pair{rowOfA.first + first + laneIndex(), -1};
        const double largestOfA = first + laneIndex() < rowOfA.count ? operands.a.patches[pair.a].largestNorm : 0.0;
        if (largestOfA > 0.0) {
            pair.b = findPatch(operands.b.patches, operands.b.patchRows[operands.a.patches[pair.a].col], ofC.col);
        }
        const bool meets = pair.b >= 0 && largestOfA * operands.b.patches[pair.b].largestNorm >= threshold;
        for (unsigned waiting = ballotOf(meets); waiting != 0; waiting &= waiting - 1) {
            const PatchPair next{ofLane(pair.a, lowestBitOf(waiting)), ofLane(pair.b, lowestBitOf(waiting))};
#pragma unroll
            for (int own = 0; own < tilesEach; ++own) {
                weights[own].add(operands, next, ownTile(own), threshold);
            }
        }
    }
    BlockMask blocks = 0;
#pragma unroll
    for (int own = 0; own < tilesEach; ++own) {
        blocks |= weights[own].isSpoilt() ? blocksOfTile<Edge>(ownTile(own) / side, ownTile(own) % side) : 0;
    }
    return warpCombine(blocks, [](BlockMask one, BlockMask other) { return one | other; });
}

/// Keeps only these blocks of a step, with its strips turned from columns to rows. Returns whether any is left.
__device__ bool restrictStep(const Step<SplitJobs>& step, BlockMask blocks, Step<Fp64Jobs>& restricted)
{
    constexpr unsigned everySlice = 0x0101U;
    BlockMask used = 0;
#pragma unroll
    for (int row = 0; row < blocksPerPatchEdge; ++row) {
        unsigned strip = 0;
#pragma unroll
        for (int col = 0; col < blocksPerPatchEdge; ++col) {
            strip |= (step.mask.strips[0][col] >> row & everySlice) << col;
        }
        strip &= (static_cast<unsigned>(blocks >> (8 * row)) & 0xffU) * everySlice;
        restricted.mask.strips[0][row] = strip;
        used |= BlockMask{(strip | strip >> 8U) & 0xffU} << (8 * row);
    }
    const unsigned quarters = quartersIn(used);
#pragma unroll
    for (int half = 0; half < 2; ++half) {
        restricted.a[half] = (quarters >> (2 * half) & 0x3U) != 0 ? step.a[half] : -1;
        restricted.b[half] = (quarters >> half & 0x5U) != 0 ? step.b[half] : -1;
    }
    return used != 0;
}

/// For a whole warp. Rewrites a job's list where it lies, and returns its new length.
__device__ int restrictSteps(std::byte* list, int steps, BlockMask blocks)
{
    int kept = 0;
    for (int first = 0; first < steps; first += lanesPerWarp) {
        const int own = first + laneIndex();
        Step<Fp64Jobs> restricted{};
        const bool hasWork =
            own < steps && restrictStep(reinterpret_cast<const Step<SplitJobs>*>(list)[own], blocks, restricted);
        __syncwarp(); // A lane may overwrite what another has just read.
        const unsigned ballot = ballotOf(hasWork);
        if (hasWork) {
            reinterpret_cast<Step<Fp64Jobs>*>(list)[kept + placeInBallot(ballot)] = restricted;
        }
        kept += __popc(ballot);
    }
    return kept;
}

/// One warp for each job. Those that have work go to `listed`, which the ordering no longer needs.
__global__ void __launch_bounds__(warps* lanesPerWarp)
    listCorrection(const __grid_constant__ Operands operands, const __grid_constant__ Schedule schedule)
{
    awaitPreviousKernel();
    const Index number = globalThreadIndex() / lanesPerWarp;
    if (number >= schedule.counters->jobs) {
        return;
    }
    Job job = schedule.ordered[number];
    const BlockMask blocks = withTileEdge(operands.tile, [&]<int Edge>(std::integral_constant<int, Edge>) {
        return spoiltBlocks<Edge>(operands, operands.c.patches[job.record], schedule.threshold);
    });
    if (blocks == 0) {
        return;
    }
    job.steps = restrictSteps(schedule.steps + job.firstStep * SplitJobs::layout.stepBytes(), job.steps, blocks);
    if (laneIndex() == 0) {
        schedule.listed[atomicAdd(&schedule.counters->correctionJobs, 1)] = job;
    }
}

/// The same counters serve again, since it is through them that the host watches and cancels.
__global__ void offerCorrectionJobs(Counters* counters)
{
    letNextKernelStart();
    awaitPreviousKernel();
    counters->jobs = counters->correctionJobs;
    counters->ticket = 0;
}

} // namespace

Schedule launchCorrectionList(const Operands& operands, const Schedule& ofSplit, cudaStream_t stream)
{
    launchChained(listCorrection, {gridFor(ofSplit.roomForJobs(), warps), warps * lanesPerWarp}, true, stream, operands,
                  ofSplit);
    launchChained(offerCorrectionJobs, {1, 1}, true, stream, ofSplit.counters);
    Schedule correction = ofSplit;
    correction.layout = Fp64Jobs::layout;
    correction.ordered = ofSplit.listed;
    return correction;
}

} // namespace spamm::cuda::hopper
