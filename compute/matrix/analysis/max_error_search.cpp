#include "compute/matrix/analysis/max_error_search.h"

#include "compute/matrix/analysis/skipped_sums.h"

#include <cmath>
#include <limits>
#include <random>
#include <ranges>

namespace spamm {
namespace {

/// One row at random from each of some equal stretches.
std::vector<Index> sampledRows(Index rows)
{
    const Index count = std::min(rows, std::max<Index>(16, rows / 32));
    std::minstd_rand random(rows);
    std::vector<Index> sample(count);
    for (Index at = 0; at < count; ++at) {
        sample[at] = std::uniform_int_distribution<Index>(at * rows / count, (at + 1) * rows / count - 1)(random);
    }
    return sample;
}

/// Skip the products in ascending order: the answer is the first that takes the bound past the maximum, or else the
/// largest. Some rows of C say about where that is. A pass over all rows then finds the bound at every product of a
/// window around that place. The estimate decides only how many passes it takes, never the answer.
class Search {
public:
    Search(const NormMaps& maps, const ProductIndex& products, const WorkloadCounter& counter, double maxError,
           Progress progress)
        : m_products(products),
          m_counter(counter),
          m_maxError(maxError),
          m_progress(std::move(progress)),
          m_sums(maps, maxError),
          m_sample(sampledRows(maps.a->norms.rows())),
          m_sampleWeight(static_cast<double>(maps.a->norms.rows()) / static_cast<double>(m_sample.size())),
          m_window(std::max<Index>(4096,
                                   std::min(products.positive() / 128, maps.a->norms.count() + maps.b->norms.count()))),
          m_tooLarge(products.largest())
    {
        // A bound is summed along each of the three sides, here and in the counter, each time in some order.
        const Index terms = maps.a->norms.rows() + 2 * maps.a->norms.cols() + maps.b->norms.cols() + 16;
        m_rounding = static_cast<double>(terms) * std::numeric_limits<double>::epsilon();
    }

    double run()
    {
        for (int pass = 0;; ++pass) {
            const Index first = m_products.countValid(m_tooLarge) + 1;
            const Interval open{first, m_products.countValid(justAbove(m_skippable)) + 1 - first};
            if (open.count <= 0) {
                return m_tooLarge;
            }
            // Halving now and then limits the passes where the sample misleads.
            const bool halves = pass >= 3 && pass % 2 == 1;
            const Index size = std::min(m_window, open.count);
            const Index middle = halves || size == open.count ? open.first + open.count / 2 : estimatedRank(open);
            const Interval window{std::clamp(middle - size / 2, open.first, open.end() - size), size};
            examine(m_products.nthLargest(window.end() - 1, m_progress),
                    window.first == open.first ? m_tooLarge : m_products.nthLargest(window.first, m_progress));
        }
    }

private:
    Index estimatedRank(Interval ranks)
    {
        while (ranks.count > m_window / 8) {
            const Index half = ranks.count / 2;
            const double product = m_products.roughlyNthLargest(ranks.first + half);
            const bool exceeds = m_sampleWeight * m_sums.squareOf(m_sample, product, m_progress) > 1.0;
            ranks = exceeds ? Interval{ranks.first + half, ranks.count - half} : Interval{ranks.first, half};
        }
        return m_products.countValid(m_products.roughlyNthLargest(ranks.first)) + ranks.count / 2;
    }

    /// Settles the products from `low` up to, but not including, `high`.
    void examine(double low, double high)
    {
        const BoundSteps steps = m_sums.stepsBetween(low, high, m_window, m_progress);
        if (exceeds(low, steps.base)) {
            m_tooLarge = low;
        } else {
            const auto places = std::views::iota(std::size_t{0}, steps.products.size());
            const auto found = std::ranges::partition_point(
                places, [&](std::size_t at) { return !exceeds(steps.products[at], steps.squares[at]); });
            if (found != places.end()) {
                m_tooLarge = steps.products[*found];
                m_skippable = std::nextafter(m_tooLarge, 0.0);
                return;
            }
            m_skippable = std::max(low, std::nextafter(high, 0.0));
        }
        if (const double weight = steps.base / m_sums.squareOf(m_sample, low, m_progress); std::isnormal(weight)) {
            m_sampleWeight = weight;
        }
    }

    /// Whether skipping this product and all smaller ones is too much. The square is that of the bound, in units of the
    /// maximum.
    bool exceeds(double product, double square) const
    {
        if (std::abs(square - 1.0) > m_rounding) {
            return square > 1.0;
        }
        return m_counter.count(justAbove(product), CutMaps::None, m_progress.silent()).errorBound > m_maxError;
    }

    const ProductIndex& m_products;
    const WorkloadCounter& m_counter;
    double m_maxError;
    Progress m_progress;
    SkippedSums m_sums;
    std::vector<Index> m_sample;
    double m_sampleWeight; ///< From the sample's share of the squared bound to the whole.
    Index m_window;        ///< The most products that one pass settles.
    double m_rounding = 0.0;

    // The answer is above the first, and at most the second.
    double m_skippable = 0.0;
    double m_tooLarge;
};

} // namespace

double thresholdForMaxError(const NormMaps& maps, const ProductIndex& products, const WorkloadCounter& counter,
                            double maxError, const Progress& progress)
{
    // Skipping a product makes the bound at least as large as it is.
    if (products.positive() == 0 || maxError < products.smallest() / 2) {
        return products.smallest();
    }
    return Search(maps, products, counter, maxError, progress).run();
}

} // namespace spamm
