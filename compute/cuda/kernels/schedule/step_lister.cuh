#pragma once

#include "compute/cuda/kernels/block_mask.cuh"
#include "compute/cuda/kernels/patch_rows.cuh"
#include "compute/cuda/kernels/schedule/step.cuh"

namespace spamm::cuda {

/// The records of A and B that meet in a job at one depth, or −1. One of the two is shared by the job's patches.
template <typename Layout>
struct JobPairs {
    int a[Layout::layout.patchRows()];
    int b[Layout::layout.patchCols()];

    __device__ PatchPair of(int part) const
    {
        return {a[Layout::byColumns ? part : 0], b[Layout::byColumns ? 0 : part]};
    }
};

/// Lets a warp find the valid products of one job, in order of their depth.
template <int Edge, typename Layout>
class StepLister {
public:
    using Pairs = JobPairs<Layout>;

    /// (row, col) is the job's first patch. `found` is the warp's own scratch space.
    __device__ StepLister(const Operands& operands, const Schedule& schedule, int row, int col,
                          Pairs (&found)[lanesPerWarp])
        : m_operands(operands),
          m_threshold(schedule.threshold),
          m_upperTriangle(schedule.upperTriangle),
          m_row(row),
          m_col(col),
          m_found(found)
    {
#pragma unroll
        for (int part = 0; part < Layout::layout.patchRows(); ++part) {
            const bool isBelow = m_upperTriangle && row + part >= col + Layout::layout.patchCols();
            if (row + part < schedule.grid.endPatchRow && !isBelow) {
                m_rows[part] = operands.a.patchRows[row + part];
            }
        }
    }

    /// At least as many as list() finds: it goes by the largest norms of the patches.
    __device__ int mostSteps() const
    {
        int pairs = 0;
        for (int item = laneIndex(); item < itemCount(); item += lanesPerWarp) {
            Pairs found;
            pairs += find(item, found) ? 1 : 0;
        }
        return warpSum(pairs) * stepsPerPair;
    }

    struct Listed {
        int steps = 0;
        int weight = 0;
        unsigned quarters = 0; ///< Those of C that get a product: four bits for each patch.
        int validProducts = 0;
    };

    /// Only counts if `to` is null.
    __device__ Listed list(std::byte* to) const
    {
        Listed listed;
        for (int first = 0; first < itemCount(); first += lanesPerWarp) {
            Pairs own;
            const bool meets = first + laneIndex() < itemCount() && find(first + laneIndex(), own);
            const unsigned ballot = ballotOf(meets);
            if (meets) {
                m_found[placeInBallot(ballot)] = own;
            }
            __syncwarp();
            listFound(__popc(ballot) * stepsPerPair, reinterpret_cast<Item*>(to), listed);
            __syncwarp();
        }
        return {listed.steps, warpSum(listed.weight),
                warpCombine(listed.quarters, [](unsigned one, unsigned other) { return one | other; }),
                warpSum(listed.validProducts)};
    }

private:
    static constexpr bool listsPairs = Layout::slicesPerStep == 0;
    static constexpr int stepsPerPair = listsPairs ? 1 : blocksPerPatchEdge / (listsPairs ? 1 : Layout::slicesPerStep);

    using Item = std::conditional_t<listsPairs, PatchPair, Step<Layout>>;
    static_assert(sizeof(Item) == Layout::layout.stepBytes());

    __device__ int itemCount() const { return m_rows[0].count + m_rows[1].count; }

    /// Returns whether the patches at this item may have a valid product.
    __device__ bool find(int item, Pairs& pairs) const
    {
        const PatchRecord* ofA = m_operands.a.patches;
        if constexpr (Layout::layout.patchRows() == 2) {
            const MergedPatches merged = mergedAt(ofA, m_rows[0], ofA, m_rows[1], item);
            pairs.a[0] = merged.first;
            pairs.a[1] = merged.second;
        } else {
            pairs.a[0] = m_rows[0].first + item;
        }
        const double largestOfA = largestOf(ofA, pairs.a);
        if (largestOfA == 0.0) {
            return false;
        }
        const int depth = ofA[max(pairs.a[0], pairs.a[Layout::layout.patchRows() - 1])].col;
        const PatchRow rowOfB = m_operands.b.patchRows[depth];
#pragma unroll
        for (int part = 0; part < Layout::layout.patchCols(); ++part) {
            pairs.b[part] = findPatch(m_operands.b.patches, rowOfB, m_col + part);
        }
        return largestOfA * largestOf(m_operands.b.patches, pairs.b) >= m_threshold;
    }

    template <int Count>
    static __device__ double largestOf(const PatchRecord* patches, const int (&records)[Count])
    {
        double largest = 0.0;
#pragma unroll
        for (const int record : records) {
            largest = record < 0 ? largest : fmax(largest, patches[record].largestNorm);
        }
        return largest;
    }

    /// A lane takes each step of the pairs that were found.
    __device__ void listFound(int steps, Item* to, Listed& listed) const
    {
        for (int first = 0; first < steps; first += lanesPerWarp) {
            const int step = first + laneIndex();
            Item item{};
            const int weight =
                step < steps ? describe(m_found[step / stepsPerPair], step % stepsPerPair, item, listed) : 0;
            const unsigned ballot = ballotOf(weight > 0);
            if (weight > 0 && to) {
                to[listed.steps + placeInBallot(ballot)] = item;
            }
            listed.steps += __popc(ballot);
            listed.weight += weight;
        }
    }

    /// These return the step's weight, which is 0 if it has no work.
    __device__ int describe(const Pairs& pairs, int /*step*/, PatchPair& pair, Listed& listed) const
    {
        pair = pairs.of(0);
        int blocks = 0;
#pragma unroll 1
        for (int l = 0; l < patchEdge / Edge; ++l) {
            const BlockMask mask = blockMask<Edge>(m_operands, pair, l, {m_threshold, INFINITY});
            blocks += __popcll(mask);
            listed.quarters |= quartersIn(mask);
            listed.validProducts += tilesIn(mask, 0);
        }
        return blocks;
    }

    template <typename Own>
    __device__ int describe(const Pairs& pairs, int step, Step<Own>& described, Listed& listed) const
    {
#pragma unroll
        for (int& half : described.a) {
            half = -1;
        }
#pragma unroll
        for (int& half : described.b) {
            half = -1;
        }
        unsigned ofStep = 0;
#pragma unroll
        for (int part = 0; part < Layout::patches; ++part) {
            const PatchPair pair = pairs.of(part);
            const unsigned used =
                pair.a < 0 || pair.b < 0 ? 0 : maskStrips(pair, part, step, described.mask.strips[part], listed);
            if (used != 0) {
                const Halves halves = halvesAt(m_operands, pair, step * Layout::slicesPerStep * blockEdge);
                takeUsed(halves.a, used & 0x3U, used & 0xcU, described.a + (Layout::byColumns ? 2 * part : 0));
                takeUsed(halves.b, used & 0x5U, used & 0xaU, described.b + (Layout::byColumns ? 0 : 2 * part));
            }
            ofStep |= used << (4 * part);
        }
        listed.quarters |= ofStep;
        return __popc(ofStep);
    }

    static __device__ void takeUsed(const int (&halves)[2], unsigned usesFirst, unsigned usesSecond, int* to)
    {
        to[0] = usesFirst != 0 ? halves[0] : to[0];
        to[1] = usesSecond != 0 ? halves[1] : to[1];
    }

    /// Fills in the strips of one patch. Returns the quarters that have work.
    template <typename Strip>
    __device__ unsigned maskStrips(PatchPair pair, int part, int step, Strip (&strips)[blocksPerPatchEdge],
                                   Listed& listed) const
    {
        constexpr int slices = sizeof(Strip);
        BlockMask ofSlice[slices];
        BlockMask ofAnySlice = 0;
#pragma unroll
        for (int slice = 0; slice < slices; ++slice) {
            const int l = (step * slices + slice) / (Edge / blockEdge);
            ofSlice[slice] = slice * blockEdge % Edge == 0
                                 ? blockMask<Edge, Layout::byColumns>(m_operands, pair, l, {m_threshold, INFINITY})
                                 : ofSlice[max(slice - 1, 0)];
            ofAnySlice |= ofSlice[slice];
            if ((step * slices + slice) * blockEdge % Edge == 0) {
                listed.validProducts += tilesIn(ofSlice[slice], part);
            }
        }
        if (ofAnySlice == 0) {
            return 0;
        }
#pragma unroll
        for (int strip = 0; strip < blocksPerPatchEdge; ++strip) {
#pragma unroll
            for (int slice = 0; slice < slices; ++slice) {
                strips[strip] |= (static_cast<unsigned>(ofSlice[slice] >> (8 * strip)) & 0xffU) << (8 * slice);
            }
        }
        return quartersIn<Layout::byColumns>(ofAnySlice);
    }

    /// Of one of the job's patches, within the triangle if there is one. A tile is counted by its first block.
    __device__ int tilesIn(BlockMask mask, int part) const
    {
        const int offDiagonal = m_upperTriangle ? m_col - m_row + (Layout::byColumns ? -part : part) : 1;
        if (offDiagonal < 0) {
            return 0;
        }
        constexpr BlockMask upperBlocks = Layout::byColumns ? 0xff7f3f1f0f070301ULL : 0x80c0e0f0f8fcfeffULL;
        constexpr BlockMask firstOfRow = 0xffU / ((1U << (Edge / blockEdge)) - 1);
        constexpr BlockMask firstBlocks = firstOfRow * (~0ULL / (~0ULL >> (64 - Edge / blockEdge * 8)));
        return __popcll(mask & firstBlocks & (offDiagonal == 0 ? upperBlocks : ~0ULL));
    }

    const Operands& m_operands;
    double m_threshold;
    bool m_upperTriangle;
    int m_row;
    int m_col;
    Pairs (&m_found)[lanesPerWarp];
    PatchRow m_rows[2];
};

} // namespace spamm::cuda
