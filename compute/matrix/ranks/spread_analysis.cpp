#include "compute/matrix/ranks/spread_analysis.h"

#include <bit>

namespace spamm {

SpreadAnalysis::SpreadAnalysis(const mpi::SpreadDevice& device, const DeviceMatrix& a, const DeviceMatrix& b,
                               Index total, const Progress& progress)
    : m_device(device),
      m_ranks(device.ranks()),
      m_rows(a.layout().rows),
      m_maps(device.mapsOfBand(a, b)),
      m_ownTileRows(device.bandsFor(m_rows).tileRowsOf(m_ranks.rank()).count),
      m_own(m_maps, progress),
      m_counter(device.instruments().workloadCounter(m_maps)),
      m_total(total),
      m_positive(m_ranks.sum(m_own.positive())),
      m_largest(m_ranks.largest(m_own.largest()))
{
}

double SpreadAnalysis::nthLargest(Index rank, const Progress& progress) const
{
    // Positive doubles are ordered as their bits are. The last at which enough products are valid is one of them.
    Index enough = 0;
    for (auto tooFew = std::bit_cast<Index>(justAbove(m_largest)); m_positive > 0 && tooFew - enough > 1;) {
        progress.throwIfStopped();
        const Index middle = std::midpoint(enough, tooFew);
        (countValid(std::bit_cast<double>(middle)) >= std::min(rank, m_positive) ? enough : tooFew) = middle;
    }
    return std::bit_cast<double>(enough);
}

double SpreadAnalysis::thresholdFor(const Cut& cut, const Progress& progress) const
{
    if (cut.kind == Cut::Kind::Ratio) {
        return nthLargest(std::max<Index>(1, std::llround(cut.value * static_cast<double>(m_total))), progress);
    }
    if (cut.kind != Cut::Kind::MaxError) {
        return cut.value;
    }
    Index enough = std::max<Index>(m_positive, 1);
    for (Index tooFew = 0; enough - tooFew > 1;) {
        const Index middle = std::midpoint(tooFew, enough);
        const double threshold = nthLargest(middle, progress);
        // The bound is never below the norm of the skipped products, which costs far less.
        const bool holds = normBelow(threshold) <= cut.value && summaryAt(threshold, progress).errorBound <= cut.value;
        (holds ? enough : tooFew) = middle;
    }
    return nthLargest(enough, progress);
}

CutSummary SpreadAnalysis::summaryAt(double threshold, const Progress& progress) const
{
    const double bound = m_ranks.norm(m_counter->count(threshold, CutMaps::None, progress.silent()).errorBound);
    const Index valid = countValid(threshold);
    return {threshold, valid, static_cast<double>(valid) / static_cast<double>(m_total), bound};
}

void SpreadAnalysis::balanceFor(double threshold, const Progress& progress) const
{
    const std::vector<Index> valid = m_counter->count(threshold, CutMaps::None, progress.silent()).validInRows;
    m_device.balance(m_rows, std::vector<double>(valid.begin(), valid.begin() + m_ownTileRows));
}

} // namespace spamm
