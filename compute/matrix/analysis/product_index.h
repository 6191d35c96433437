#pragma once

#include "compute/core/progress.h"
#include "compute/device/problem.h"
#include "compute/matrix/analysis/sorted_norms.h"

#include <cmath>
#include <limits>
#include <vector>

namespace spamm {

inline double justAbove(double product)
{
    return std::nextafter(product, std::numeric_limits<double>::infinity());
}

/// Answers questions about all the products a[i,l]·b[l,j].
class ProductCounts {
public:
    virtual ~ProductCounts() = default;

    virtual Index positive() const = 0;

    /// 0 where none is positive.
    virtual double largest() const = 0;

    /// The number of valid products at this threshold.
    virtual Index countValid(double threshold) const = 0;

    /// The rank-th largest product, from 1; the smallest positive one where that is zero.
    virtual double nthLargest(Index rank, const Progress& progress = {}) const = 0;

    /// The Euclidean norm of those that a positive threshold skips: the error to expect if they are unrelated.
    virtual double normBelow(double threshold) const = 0;
};

/// Does so without storing them. For each l it keeps column l of a and row l of b sorted, so one walk of two pointers
/// finds the products on either side of any value.
class ProductIndex final : public ProductCounts {
public:
    ProductIndex(const NormMaps& maps, const Progress& progress);

    Index total() const { return m_total; }
    Index positive() const override { return m_positive; }
    double largest() const override { return m_largest; }
    Index countValid(double threshold) const override;
    double nthLargest(Index rank, const Progress& progress = {}) const override;
    double normBelow(double threshold) const override;

    /// Of the positive products; 0 where there is none.
    double smallest() const { return m_smallest; }

    /// A product of about that rank among the positive ones, at no cost.
    double roughlyNthLargest(Index rank) const;

    /// As normBelow(), for all but the `kept` largest products.
    double normBeyond(Index kept, const Progress& progress = {}) const;

private:
    /// The products from `low` up to, but not including, `high`.
    struct Range {
        double low = 0.0;
        double high = 0.0;
    };

    struct Survey {
        Range range;
        Index above = 0;            ///< Products beyond the range.
        Index inside = 0;           ///< Products within it.
        std::vector<double> sample; ///< Of those within.

        bool complete() const { return std::ssize(sample) == inside; }
    };

    /// Counts exactly, and samples about every stride-th product. A stride of 0 samples nothing.
    Survey walk(Range range, Index stride) const;

    /// A walk whose sample is complete, or else sorted and large enough to narrow the range by.
    Survey survey(Range range, Index expectedInside) const;

    /// A survey of a smaller range that still holds the product of this rank.
    Survey narrowed(const Survey& wide, Index rank) const;

    SortedNorms m_columnsOfA;
    SortedNorms m_rowsOfB;
    Index m_total = 0;
    Index m_positive = 0;
    double m_smallest = 0.0;
    double m_largest = 0.0;
    Survey m_overview; ///< Of all positive products: where every search starts.
};

} // namespace spamm
