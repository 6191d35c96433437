#include "compute/cuda/kernels/hopper/product.h"

#include "compute/cuda/kernels/chained_launch.cuh"
#include "compute/cuda/kernels/mma.cuh"
#include "compute/cuda/kernels/patch_rows.cuh"

// A small result has too few patches for the multiprocessors, and scheduling it would take as long as computing it. So
// here a warp has one block of 16×16, finds its own valid products, and reads them straight from the cache.
namespace spamm::cuda::hopper {
namespace {

constexpr int blocksAcross = 2;
constexpr int threads = blocksAcross * blocksAcross * lanesPerWarp;
constexpr int regionEdge = blocksAcross * blockEdge;

template <typename T, int Count>
struct alignas(Count * sizeof(T) < 16 ? Count * sizeof(T) : 16) Run {
    T values[Count];
};

/// Lane (g, t)'s part of one slice. The tensor cores do not mind in which order the depth and the columns come, so it
/// has neighbours of each: depths 4t and up, and columns 2g and 2g + 1.
template <typename Input>
struct SliceParts {
    Run<Input, 4> a[2]; ///< Rows g and g + 8.
    Run<Input, 2> b[4];
};

template <typename Input>
__device__ std::uint32_t wordOf(Input low, Input high)
{
    const Run<Input, 2> pair{low, high};
    std::uint32_t word = 0;
    memcpy(&word, &pair, sizeof(word));
    return word;
}

/// The first four sums are of the even columns, and the others of the odd ones.
template <typename Operand, typename Input, typename Sum>
__device__ void addSlice(const SliceParts<Input>& slice, Sum (&sums)[8])
{
    const auto& [a, b] = slice;
#pragma unroll
    for (int col = 0; col < 2; ++col) {
        if constexpr (sizeof(Input) == 2) {
            const auto ofA = [&](int row, int depth) { return wordOf(a[row].values[depth], a[row].values[depth + 1]); };
            mma<Operand>(sums + 4 * col, {ofA(0, 0), ofA(1, 0), ofA(0, 2), ofA(1, 2)},
                         wordOf(b[0].values[col], b[1].values[col]), wordOf(b[2].values[col], b[3].values[col]));
        } else {
#pragma unroll
            for (int depth = 0; depth < 4; depth += 2) {
                const Sum ofA[] = {a[0].values[depth], a[1].values[depth], a[0].values[depth + 1],
                                   a[1].values[depth + 1]};
                const Sum ofB[] = {b[depth].values[col], b[depth + 1].values[col]};
                if constexpr (std::is_same_v<Operand, Tf32>) {
                    mma<Tf32>(sums + 4 * col, {toTf32(ofA[0]), toTf32(ofA[1]), toTf32(ofA[2]), toTf32(ofA[3])},
                              toTf32(ofB[0]), toTf32(ofB[1]));
                } else {
                    mmaFp64(sums + 4 * col, ofA, ofB);
                }
            }
        }
    }
}

/// A warp's block of C.
template <typename Input, typename Operand>
class BlockProduct {
public:
    using Sum = std::conditional_t<std::is_same_v<Operand, double>, double, float>;

    __device__ BlockProduct(const Operands& operands, int row, int col)
        : m_operands(operands), m_row(row), m_col(col), m_tileShift(lowestBitOf(static_cast<unsigned>(operands.tile)))
    {
    }

    /// Adds the valid products in order of l, and returns how many they are.
    __device__ int addValid(double threshold)
    {
        const PatchRow ofA = m_operands.a.patchRows[m_row / patchEdge];
        int slices = 0;
        for (int first = 0; first < ofA.count * blocksPerPatchEdge; first += lanesPerWarp * slicesPerLane) {
            const int own = first + laneIndex() * slicesPerLane;
            const Found found =
                own < ofA.count * blocksPerPatchEdge
                    ? find(ofA.first + own / blocksPerPatchEdge, own % blocksPerPatchEdge * blockEdge, threshold)
                    : Found{};
            addFound(found);
            slices += __popc(found.valid);
        }
        return warpSum(slices) * blockEdge >> m_tileShift;
    }

    __device__ void store(SumOf<Input>* corner)
    {
#pragma unroll
        for (int half = 0; half < 2; ++half) {
            const auto at = [&](int sum) { return static_cast<SumOf<Input>>(m_sums[2 * half + sum]); };
            *reinterpret_cast<Quad<SumOf<Input>>*>(corner + ((laneIndex() / 4 + 8 * half) * quarterEdge +
                                                             laneIndex() % 4 * 4)) = {at(0), at(4), at(1), at(5)};
        }
    }

private:
    static constexpr int slicesPerLane = 2;
    static constexpr int lanesAtOnce = sizeof(Input) == sizeof(double) ? 1 : 2;

    /// Two neighbouring slices.
    struct Found {
        unsigned valid = 0; ///< A bit for each.
        Index a = 0;        ///< Where they start among the entries.
        Index b = 0;
    };

    /// `depth` is within A's patch.
    __device__ Found find(int recordOfA, int depth, double threshold) const
    {
        const MatrixView& a = m_operands.a;
        const MatrixView& b = m_operands.b;
        const Index depthOfPatch = a.patches[recordOfA].col;
        const int recordOfB =
            depthOfPatch * patchEdge < b.rows ? findPatch(b.patches, b.patchRows[depthOfPatch], m_col / patchEdge) : -1;
        if (recordOfB < 0) {
            return {};
        }
        const auto placeOf = [](const Quarters& quarters, int row, int col) {
            return Index{quarters.at(row / quarterEdge, col / quarterEdge)} * quarterEntries +
                   (row % quarterEdge * quarterEdge + col % quarterEdge);
        };
        Found found{0, placeOf(a.patches[recordOfA].quarters, m_row % patchEdge, depth),
                    placeOf(b.patches[recordOfB].quarters, depth, m_col % patchEdge)};
        awaitPreviousKernel(); // It may be writing the norms.
        const int across = patchEdge >> m_tileShift;
#pragma unroll
        for (int slice = 0; slice < slicesPerLane; ++slice) {
            const int l = (depth + slice * blockEdge) >> m_tileShift;
            const double product =
                a.norms[(Index{recordOfA} * across + (m_row % patchEdge >> m_tileShift)) * across + l] *
                b.norms[(Index{recordOfB} * across + l) * across + (m_col % patchEdge >> m_tileShift)];
            found.valid |= product >= threshold ? 1U << slice : 0U;
        }
        return found;
    }

    /// Several slices are loaded before the first is used.
    __device__ void addFound(const Found& own)
    {
        for (unsigned waiting = ballotOf(own.valid != 0); waiting != 0;) {
            SliceParts<Input> slices[lanesAtOnce * slicesPerLane];
            unsigned valid = 0;
#pragma unroll
            for (int at = 0; at < lanesAtOnce; ++at) {
                if (waiting != 0) {
                    valid |= load(own, lowestBitOf(waiting), slices + at * slicesPerLane) << (at * slicesPerLane);
                    waiting &= waiting - 1;
                }
            }
#pragma unroll
            for (int slice = 0; slice < lanesAtOnce * slicesPerLane; ++slice) {
                if ((valid >> slice & 1U) != 0) {
                    addSlice<Operand>(slices[slice], m_sums);
                }
            }
        }
    }

    /// Returns which of them are valid.
    __device__ unsigned load(const Found& own, int lane, SliceParts<Input>* slices) const
    {
        const Input* a = reinterpret_cast<const Input*>(m_operands.a.entries) + __shfl_sync(allLanes, own.a, lane) +
                         (laneIndex() / 4 * quarterEdge + laneIndex() % 4 * 4);
        const Input* b = reinterpret_cast<const Input*>(m_operands.b.entries) + __shfl_sync(allLanes, own.b, lane) +
                         (laneIndex() % 4 * 4 * quarterEdge + laneIndex() / 4 * 2);
#pragma unroll
        for (int slice = 0; slice < slicesPerLane; ++slice) {
#pragma unroll
            for (int part = 0; part < 2; ++part) {
                slices[slice].a[part] =
                    *reinterpret_cast<const Run<Input, 4>*>(a + (8 * part * quarterEdge + slice * blockEdge));
            }
#pragma unroll
            for (int part = 0; part < 4; ++part) {
                slices[slice].b[part] =
                    *reinterpret_cast<const Run<Input, 2>*>(b + (slice * blockEdge + part) * quarterEdge);
            }
        }
        return __shfl_sync(allLanes, own.valid, lane);
    }

    const Operands& m_operands;
    int m_row;
    int m_col;
    int m_tileShift;
    Sum m_sums[8] = {};
};

/// Writes only the one, since other warps write the others.
__device__ void enterSlot(const Quarters& slots, int rowHalf, int colHalf, Quarters& to)
{
    int& upper = colHalf == 0 ? to.upperLeft : to.upperRight;
    int& lower = colHalf == 0 ? to.lowerLeft : to.lowerRight;
    (rowHalf == 0 ? upper : lower) = slots.at(rowHalf, colHalf);
}

template <typename Input, typename Operand>
__global__ void __launch_bounds__(threads)
    smallProduct(const __grid_constant__ Operands operands, const __grid_constant__ SmallProduct product)
{
    constexpr int regionsPerPatch = patchEdge / regionEdge;
    const MatrixView& c = operands.c;
    const auto patchCols = static_cast<int>(ceilDiv(c.cols, patchEdge));
    const int record = static_cast<int>(blockIdx.x) / (regionsPerPatch * regionsPerPatch);
    const int region = static_cast<int>(blockIdx.x) % (regionsPerPatch * regionsPerPatch);
    const int warp = warpIndex();
    int firstSlot = 4 * record;
    const PatchRecord patch{product.firstPatchRow + record / patchCols, record % patchCols, 0.0,
                            Quarters::taking(0xfU, firstSlot)};
    const int rowInPatch = region / regionsPerPatch * regionEdge + warp / blocksAcross * blockEdge;
    const int colInPatch = region % regionsPerPatch * regionEdge + warp % blocksAcross * blockEdge;
    const int row = patch.row * patchEdge + rowInPatch;
    const int col = patch.col * patchEdge + colInPatch;

    const auto edge = static_cast<int>(operands.tile);
    BlockProduct<Input, Operand> block(operands, row, col);
    const int valid = product.upperTriangle && col / edge < row / edge ? 0 : block.addValid(product.threshold);
    block.store(entryAt<SumOf<Input>>(c.entries, patch.quarters, rowInPatch, colInPatch));
    awaitPreviousKernel();
    if (laneIndex() != 0) {
        return;
    }
    if (valid > 0 && row % edge == 0 && col % edge == 0) {
        atomicAdd(product.validProducts, valid);
    }
    PatchRecord& stored = c.patches[record];
    if (valid > 0) {
        enterSlot(patch.quarters, rowInPatch / quarterEdge, colInPatch / quarterEdge, stored.quarters);
    }
    if (rowInPatch == 0 && colInPatch == 0) {
        stored.row = patch.row;
        stored.col = patch.col;
        if (patch.col == 0) {
            c.patchRows[patch.row] = {record, patchCols};
        }
    }
}

} // namespace

void launchSmallProduct(const Operands& operands, const SmallProduct& product, cudaStream_t stream)
{
    const LaunchShape shape{gridFor(operands.c.patchCount * patchEdge * patchEdge, regionEdge * regionEdge), threads};
    withInputType(operands.precision, [&]<typename Input>(Input) {
        auto kernel = smallProduct<Input, std::conditional_t<sizeof(Input) == 2, Input, double>>;
        if (operands.precision == Precision::Tf32) {
            kernel = smallProduct<float, Tf32>;
        }
        launchChained(kernel, shape, true, stream, operands, product);
    });
}

} // namespace spamm::cuda::hopper
