#include "compute/matrix/ordering/magnitude_graph.h"

#include "compute/sources/nonzero_rows.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace spamm {
namespace {

/// Enough to reach past the row's own atom or molecule, whose other rows add theirs.
constexpr Index edgesPerRow = 16;

/// Of the largest. Anything weaker links nothing, and a float could not hold the product of two.
constexpr double weakestWeight = 1e-15;

struct LargeEntry {
    std::int32_t col = 0;
    double magnitude = 0.0;
};

/// Off the diagonal, the largest first. Magnitudes of zero fill up a short row.
std::array<LargeEntry, edgesPerRow> largestOf(Index row, const SparseRow& entries)
{
    const double least = floorOfLargest(entries.values, edgesPerRow);
    std::array<LargeEntry, edgesPerRow> largest{};
    for (Index at = 0; at < entries.size(); ++at) {
        const std::int32_t col = entries.cols[at];
        if (std::abs(entries.values[at]) < least || col == row) {
            continue;
        }
        // Ties fall at random. To settle them by their columns would read the given order into the graph.
        const auto hash = static_cast<std::uint64_t>((row + 1) * (col + 1)) * 0x9E37'79B9'7F4A'7C15U >> 40U;
        const LargeEntry entry{col, std::abs(entries.values[at]) * (1.0 - 0x1p-52 * static_cast<double>(hash))};
        if (entry.magnitude > largest.back().magnitude) {
            Index place = edgesPerRow - 1;
            for (; place > 0 && largest[place - 1].magnitude < entry.magnitude; --place) {
                largest[place] = largest[place - 1];
            }
            largest[place] = entry;
        }
    }
    return largest;
}

/// Weighted by their square roots, so that near neighbours count too and not only bonds.
class LargeEntries {
public:
    LargeEntries(const MatrixSource& source, const Interval& rows, const Progress& progress)
        : m_edges(unfilledVector<Edge>(rows.count * edgesPerRow)), m_scales(rows.count)
    {
        forEachNonzeroRow(source, progress, "Finding the large entries", [&](Index inWhole, const SparseRow& entries) {
            if (!rows.contains(inWhole)) {
                return;
            }
            const Index row = inWhole - rows.first;
            const auto largest = largestOf(inWhole, entries);
            const double scale = std::max(largest.front().magnitude, std::numeric_limits<double>::min());
            m_scales[row] = std::sqrt(scale);
            std::ranges::transform(largest, &m_edges[row * edgesPerRow], [&](const LargeEntry& entry) {
                return Edge{entry.col, static_cast<float>(std::sqrt(entry.magnitude / scale))};
            });
        });
        m_largest = m_scales.empty() ? 0.0 : std::ranges::max(m_scales);
    }

    /// Merges the row's into those from `first` on. A column keeps the edge that it has.
    void mergeInto(std::vector<Edge>& edges, Index first, Index row) const
    {
        const Index end = std::ssize(edges);
        const double scale = m_scales[row] / m_largest;
        for (const Edge& edge : std::span(m_edges).subspan(row * edgesPerRow, edgesPerRow)) {
            if (edge.weight * scale < weakestWeight) {
                break;
            }
            const auto weight = static_cast<float>(edge.weight * scale);
            const auto same = std::ranges::find(edges.begin() + first, edges.begin() + end, edge.to, &Edge::to);
            if (same == edges.begin() + end) {
                edges.push_back({edge.to, weight});
            } else {
                same->weight = std::max(same->weight, weight);
            }
        }
        std::ranges::sort(edges.begin() + first, edges.end(), std::greater(), &Edge::weight);
    }

private:
    UnfilledVector<Edge> m_edges; ///< As shares of their row's scale, which a float may not hold.
    std::vector<double> m_scales;
    double m_largest = 0.0;
};

} // namespace

double floorOfLargest(std::span<const double> values, Index count)
{
    // Each of these interleaved lanes has a value as large as its maximum, and vector instructions find those.
    const Index lanes = 2 * count;
    if (std::ssize(values) < lanes) {
        return 0.0;
    }
    std::array<double, 64> maxima{};
    for (Index first = 0; first < std::ssize(values); first += lanes) {
        for (Index lane = 0; lane < std::min(lanes, std::ssize(values) - first); ++lane) {
            maxima[lane] = std::max(maxima[lane], std::abs(values[first + lane]));
        }
    }
    std::nth_element(maxima.begin(), maxima.begin() + count - 1, maxima.begin() + lanes);
    return maxima[count - 1];
}

Graph magnitudeGraph(const MatrixSource& a, const MatrixSource& b, const Progress& progress,
                     std::optional<Interval> only)
{
    const Interval rows = only.value_or(Interval{0, a.rows()});
    std::vector<LargeEntries> ofMatrices;
    ofMatrices.emplace_back(a, rows, progress);
    if (&b != &a) {
        ofMatrices.emplace_back(b, rows, progress);
    }
    return {rows.count, [&](Index row, std::vector<Edge>& edges) {
                for (const Index first = std::ssize(edges); const LargeEntries& large : ofMatrices) {
                    large.mergeInto(edges, first, row);
                }
            }};
}

} // namespace spamm
