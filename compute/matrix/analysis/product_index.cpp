#include "compute/matrix/analysis/product_index.h"

#include "compute/core/norm.h"
#include "compute/core/parallel.h"
#include "compute/core/sort.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>
#include <random>

namespace spamm {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

// A sample of s products narrows a range by about √s / 3. The overview is sorted once, so it can be larger.
constexpr Index overviewSampleSize = Index{1} << 17;
constexpr Index sampleSize = Index{1} << 12;
constexpr Index mostToList = Index{1} << 15;

/// Picks products at random gaps: regular ones would fall into step with the structure of the matrices.
class Sampler {
public:
    Sampler(Index stride, Index seed)
        : m_random(seed + 1),
          m_gaps(1, std::max<Index>(1, 2 * stride - 1)),
          m_next(stride == 0 ? std::numeric_limits<Index>::max() : m_gaps(m_random) / 2)
    {
    }

    void offer(double factor, const double* others, Index count)
    {
        for (; m_next < count; m_next += m_gaps(m_random)) {
            m_picked.push_back(factor * others[m_next]);
        }
        m_next -= count;
    }

    const std::vector<double>& picked() const { return m_picked; }

private:
    std::minstd_rand m_random;
    std::uniform_int_distribution<Index> m_gaps;
    Index m_next;
    std::vector<double> m_picked;
};

/// How many of the first `count` descending norms reach the bound, times the factor. Usually all but a few do, and the
/// processor cannot guess how many, so those few are counted without a branch.
Index countReaching(double bound, double factor, const double* norms, Index count)
{
    constexpr Index few = 4;
    const auto fallsShort = [&](Index fromEnd) { return factor * norms[count - fromEnd] < bound; };
    while (count >= few && fallsShort(few)) {
        count -= few;
    }
    if (count >= few) {
        return count - (fallsShort(1) ? 1 : 0) - (fallsShort(2) ? 1 : 0) - (fallsShort(3) ? 1 : 0);
    }
    while (count > 0 && fallsShort(1)) {
        --count;
    }
    return count;
}

} // namespace

ProductIndex::ProductIndex(const NormMaps& maps, const Progress& progress)
    : m_columnsOfA(SortedNorms::ofColumns(maps.a->norms, progress)),
      m_rowsOfB(SortedNorms::ofRows(maps.b->norms, progress)),
      m_total(maps.a->norms.rows() * maps.a->norms.cols() * maps.b->norms.cols())
{
    for (Index l = 0; l < m_columnsOfA.lines(); ++l) {
        const std::span<const double> column = m_columnsOfA[l];
        const std::span<const double> row = m_rowsOfB[l];
        if (!column.empty() && !row.empty()) {
            m_smallest = std::min(m_positive == 0 ? infinity : m_smallest, column.back() * row.back());
            m_largest = std::max(m_largest, column.front() * row.front());
            m_positive += std::ssize(column) * std::ssize(row);
        }
    }
    m_overview = walk({positiveThreshold(m_smallest), justAbove(m_largest)}, m_positive / overviewSampleSize + 1);
    sortDescending(m_overview.sample);
}

Index ProductIndex::countValid(double threshold) const
{
    return walk({positiveThreshold(threshold), infinity}, 0).inside;
}

double ProductIndex::nthLargest(Index rank, const Progress& progress) const
{
    if (rank >= m_positive) {
        return m_smallest;
    }
    if (m_overview.complete()) {
        return m_overview.sample[rank - 1];
    }
    Survey current = narrowed(m_overview, rank);
    while (!current.complete()) {
        if (current.range.high == justAbove(current.range.low)) {
            return current.range.low;
        }
        progress.throwIfStopped();
        current = narrowed(current, rank);
    }
    const auto nth = current.sample.begin() + (rank - current.above - 1);
    std::ranges::nth_element(current.sample, nth, std::greater{});
    return *nth;
}

double ProductIndex::normBeyond(Index kept, const Progress& progress) const
{
    if (kept >= m_positive) {
        return 0.0;
    }
    const double threshold = nthLargest(kept + 1, progress);
    const Index skippedTies = countValid(threshold) - kept;
    return std::hypot(normBelow(threshold), threshold * std::sqrt(skippedTies));
}

double ProductIndex::normBelow(double threshold) const
{
    // In squares of the threshold. Each l has a sum of its own, so that the threads change no bit.
    std::vector<double> sums(m_columnsOfA.lines());
    parallelFor(std::ssize(sums), [&](Index l) {
        const std::span<const double> row = m_rowsOfB[l];
        SquareSum skippedOfRow;
        double sum = 0.0;
        Index reaching = std::ssize(row);
        for (const double factor : m_columnsOfA[l]) {
            for (; reaching > 0 && factor * row[reaching - 1] < threshold; --reaching) {
                skippedOfRow.add(row[reaching - 1]);
            }
            const double share = factor * skippedOfRow.root() / threshold;
            sum += share * share;
        }
        sums[l] = sum;
    });
    return threshold * std::sqrt(std::accumulate(sums.begin(), sums.end(), 0.0));
}

double ProductIndex::roughlyNthLargest(Index rank) const
{
    const double share = static_cast<double>(rank - 1) / static_cast<double>(m_positive);
    return m_overview.sample[static_cast<Index>(share * static_cast<double>(m_overview.sample.size() - 1))];
}

ProductIndex::Survey ProductIndex::walk(Range range, Index stride) const
{
    const Index depth = m_columnsOfA.lines();
    const Index parts = std::min<Index>(depth, Index{4} * threadCount());
    Survey whole{.range = range, .sample = {}};
    std::mutex merging;
    parallelFor(parts, [&](Index part) {
        Sampler sampler(stride, part);
        Index above = 0;
        Index inside = 0;
        for (Index l = part; l < depth; l += parts) {
            const double* row = m_rowsOfB[l].data();
            Index reachingLow = std::ssize(m_rowsOfB[l]);
            Index reachingHigh = reachingLow;
            for (const double factor : m_columnsOfA[l]) {
                reachingLow = countReaching(range.low, factor, row, reachingLow);
                if (reachingLow == 0) {
                    break;
                }
                reachingHigh = countReaching(range.high, factor, row, reachingHigh);
                above += reachingHigh;
                inside += reachingLow - reachingHigh;
                sampler.offer(factor, row + reachingHigh, reachingLow - reachingHigh);
            }
        }
        const std::scoped_lock lock(merging);
        whole.above += above;
        whole.inside += inside;
        whole.sample.insert(whole.sample.end(), sampler.picked().begin(), sampler.picked().end());
    });
    return whole;
}

ProductIndex::Survey ProductIndex::survey(Range range, Index expectedInside) const
{
    const auto strideFor = [](Index inside) { return inside <= mostToList ? 1 : inside / sampleSize; };
    Survey result = walk(range, strideFor(expectedInside));
    if (!result.complete() && std::ssize(result.sample) < sampleSize / 16) {
        result = walk(range, strideFor(result.inside));
    }
    if (!result.complete()) {
        sortDescending(result.sample);
    }
    return result;
}

ProductIndex::Survey ProductIndex::narrowed(const Survey& wide, Index rank) const
{
    const std::vector<double>& sample = wide.sample;
    const Index size = std::ssize(sample);
    const double perSample = static_cast<double>(wide.inside) / static_cast<double>(size);
    const auto position =
        std::min(size - 1, static_cast<Index>(static_cast<double>(rank - wide.above - 1) / perSample));
    const auto margin = static_cast<Index>(1.5 * std::sqrt(size)); // Three standard deviations or more.

    Range guess{position + margin < size ? sample[position + margin] : wide.range.low,
                position >= margin ? justAbove(sample[position - margin]) : wide.range.high};
    if (guess.low == wide.range.low && guess.high == wide.range.high) {
        guess = {sample[position], justAbove(sample[position])}; // A few values tie many times: try one of them.
    }
    const auto sampledInside = std::ranges::upper_bound(sample, guess.low, std::greater{}) -
                               std::ranges::upper_bound(sample, guess.high, std::greater{});
    Survey tried = survey(guess, static_cast<Index>(static_cast<double>(sampledInside) * perSample));
    if (rank <= tried.above) {
        return survey({guess.high, wide.range.high}, tried.above - wide.above);
    }
    if (rank > tried.above + tried.inside) {
        return survey({wide.range.low, guess.low}, wide.above + wide.inside - tried.above - tried.inside);
    }
    return tried;
}

} // namespace spamm
