#include "compute/cuda/mixed/sliced_factors.h"

#include <bit>
#include <cmath>

namespace spamm::cuda::mixed {
namespace {

constexpr Index sumBytesOfJob = Index{patchTiles} * HeadStart::quadsInTile * Index{sizeof(float4)};

/// The sizes change a little from step to step, and these few let the pool serve the next.
Index roundedSize(Index count)
{
    return roundUp(count, std::max<Index>(static_cast<Index>(std::bit_floor(static_cast<std::size_t>(count))) / 4, 1));
}

int exponentOfScale(const MixedMatrix& matrix)
{
    return Slices::largestExponent - std::ilogb(matrix.tally.largestNorm);
}

/// Whether looking closer costs next to nothing beside the product.
bool mayBeWorthIt(const MixedMatrix& left, const MixedMatrix& right)
{
    constexpr double leastTilesInLine = 96;
    const auto tilesInLine = [](const MixedMatrix& matrix, Index side) {
        return static_cast<double>(matrix.tally.keptTiles) / static_cast<double>(tilesAlong(side, tileSize));
    };
    return std::sqrt(tilesInLine(left, left.shape.rows) * tilesInLine(right, right.shape.cols)) >= leastTilesInLine &&
           std::abs(exponentOfScale(left)) + std::abs(exponentOfScale(right)) <
               std::numeric_limits<double>::max_exponent / 2;
}

} // namespace

std::optional<SlicedFactors> SlicedFactors::ifWorthIt(const MixedMatrix& left, const MixedMatrix& right,
                                                      const SliceProduct& product, Index jobs, Index bytesOfResult,
                                                      const Stream& stream)
{
    if (jobs == 0 || !mayBeWorthIt(left, right)) {
        return std::nullopt;
    }
    SlicedFactors sliced(left, right, product, jobs, stream);
    // Odd, so that it does not keep to one row of the bands in which the jobs lie.
    constexpr Index sampledJobs = 512;
    const Index stride = jobs / sampledJobs | 1;
    launchWeighSlices(sliced.m_product, static_cast<int>(jobs), static_cast<int>(stride),
                      &sliced.m_counts.data()->saved, stream.get());
    const Counts counts = stream.download(sliced.m_counts.data(), 1).front();

    // The copies and the sums are each written and read once. A product of two heads takes as long as moving so much.
    constexpr Index bytesForProduct = 768;
    constexpr Index productsForLaunches = 100'000;
    const Index bytes = (Index{counts.ofLeft} + counts.ofRight) * sliceBytes;
    const Index cost = 2 * (bytes + jobs * sumBytesOfJob) / bytesForProduct + productsForLaunches;
    const Index needed = bytes + bytes / 4 + 2 * sliced.m_jobsAtOnce * sumBytesOfJob + bytesOfResult;
    if (static_cast<Index>(counts.saved) * stride <= cost || needed > deviceRoomFor(needed)) {
        return std::nullopt;
    }
    sliced.fill(counts, stream);
    return sliced;
}

SlicedFactors::SlicedFactors(const MixedMatrix& left, const MixedMatrix& right, const SliceProduct& product, Index jobs,
                             const Stream& stream)
    : m_product(product),
      m_multiprocessors(static_cast<unsigned>(deviceAttribute(cudaDevAttrMultiProcessorCount, left.device))),
      m_jobsAtOnce(ceilDiv(jobs, ceilDiv(jobs, 96 * Index{m_multiprocessors})))
{
    stream.clear(m_counts.data(), 1);
    const auto describe = [&](const MixedMatrix& matrix, const Rows& rows, Index side,
                              DeviceArray<SlicedPatch>& patches, int* count) {
        patches.reserve(roundedSize(2 * matrix.records));
        const Slices slices{rows, ceilDiv(side, patchEdge), exponentOfScale(matrix), patches.data()};
        launchDescribeSlices(slices, count, stream.get());
        return slices;
    };
    m_product.left = describe(left, left.rows, left.shape.rows, m_patches[0], &m_counts.data()->ofLeft);
    m_product.right = left.rows.starts == right.transposed.starts ? m_product.left
                                                                  : describe(right, right.transposed, right.shape.cols,
                                                                             m_patches[1], &m_counts.data()->ofRight);
    m_product.formula.headStart.wordsEach = static_cast<int>(ceilDiv(left.shape.cols, Index{32} * patchEdge));
}

void SlicedFactors::fill(const Counts& counts, const Stream& stream)
{
    HeadStart& start = m_product.formula.headStart;
    const Index jobs = roundedSize(m_jobsAtOnce);
    m_entries.reserve(roundedSize(Index{counts.ofLeft} + counts.ofRight) * sliceBytes);
    m_sums.reserve(jobs * patchTiles * HeadStart::quadsInTile);
    m_taken.reserve(jobs * start.wordsEach);
    m_countsOfJobs.reserve(jobs);
    m_steps.reserve(jobs * start.wordsEach * 32);
    start.sums = m_sums.data();
    start.taken = m_taken.data();
    start.counts = m_countsOfJobs.data();
    m_product.steps = m_steps.data();

    m_product.left.entries = m_product.right.entries = m_entries.data();
    launchFillSlices(m_product.left, stream.get());
    if (!isOneFactor()) {
        m_product.right.entries += Index{counts.ofLeft} * sliceBytes;
        launchFillSlices(m_product.right, stream.get());
    }
}

const Formula& SlicedFactors::launchHeadStart(const Interval& jobs, const Stream& stream)
{
    m_product.formula.headStart.firstJob = static_cast<int>(jobs.first);
    int* ticket = &m_counts.data()->ticket;
    stream.clear(ticket, 1);
    launchListSteps(m_product, static_cast<int>(jobs.count), stream.get());
    hopper::launchSliceProduct(m_product, static_cast<int>(jobs.count), ticket, m_multiprocessors, stream.get());
    return m_product.formula;
}

} // namespace spamm::cuda::mixed
