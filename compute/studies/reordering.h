#pragma once

#include "compute/analysis/analysis.h"
#include "compute/studies/permuted_source.h"

#include <memory>
#include <optional>

namespace spamm {

struct Reordering {
    Permutation permutation;               ///< The identity if no order beat the given one.
    std::shared_ptr<const Analysis> after; ///< Of the permuted A and B.

    bool changesOrder() const;

    /// Puts a product of the permuted matrices back into the given order.
    SourcePtr inGivenOrder(const SourcePtr& product) const;
};

/// Looks for a symmetric permutation that brings the large entries of A and B to the diagonal, from their magnitudes
/// alone. `backend` is that of `given`. Throws InputError unless A and B are square.
///
/// The result is never worse than the given order. At a cut, better means a lower error bound for a target ratio, and
/// fewer valid products otherwise. Without a cut, or where it ties, it means a lower bound over the range of ratios.
Reordering reorder(const BackendPtr& backend, const std::shared_ptr<const Analysis>& given,
                   const std::optional<Cut>& cut, const Progress& progress);

} // namespace spamm
