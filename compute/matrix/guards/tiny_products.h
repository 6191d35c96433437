#pragma once

#include "compute/matrix/measuring/measurement.h"

#include <optional>
#include <string>

namespace spamm {

/// For a matrix with non-zero entries that the precision rounds to zero.
std::string flushWarning(Precision precision, Index entries, std::string_view matrixName);

/// Why the product would come out as zeros, or with few digits, as far as the norm maps show: its sums are too small
/// for fp32, or entries that underflow take more from it than rounding does.
std::optional<std::string> underflowWarning(const Analysis& analysis);

/// Throws InputError for those causes, and for tiles that matter but are too small to have a norm. Where the maps leave
/// room for such tiles, it takes a pass over the matrices to know.
void requireNoUnderflow(const Analysis& analysis, const Progress& progress);

/// The same for a matrix that is kept as it is, with this largest entry, and for one that is computed from terms of
/// this size and kept. Zero passes.
void requireWholeEntries(Precision precision, double largestEntry, std::string_view matrixName);
void requireWholeSums(Precision precision, double largestTerm);

/// Norms and errors are summed as squares, which vanish below 1e-154. So an fp64 product that small is computed from
/// A and B times powers of two, which changes no digit, and what it gives is scaled back. Any other is left alone.
class ProductScale {
public:
    ProductScale(std::shared_ptr<const Analysis> given, const Progress& progress);

    /// Of the scaled matrices.
    const std::shared_ptr<const Analysis>& analysis() const { return m_analysis; }

    double up(double value) const;
    MultiplyOptions up(MultiplyOptions options) const;

    double down(double value) const;
    MeasuredError down(MeasuredError error) const;
    ProductOutcome down(ProductOutcome outcome) const;

private:
    std::shared_ptr<const Analysis> m_analysis;
    int m_exponent = 0;
};

} // namespace spamm
