#pragma once

#include "compute/matrix/analysis/analysis.h"
#include "compute/sources/permuted_source.h"

#include <memory>

namespace spamm {

struct Reordering {
    Permutation permutation;               ///< The identity if no order beat the given one.
    std::shared_ptr<const Analysis> after; ///< Of the permuted A and B.

    bool changesOrder() const;

    /// Puts a product of the permuted matrices back into the given order.
    SourcePtr inGivenOrder(const SourcePtr& product) const;
};

/// Looks for a symmetric permutation that brings the large entries of A and B to the diagonal, from their magnitudes
/// alone. Throws InputError unless A and B are square.
///
/// An order is judged over the whole range of ratios, never at one cut, so the window and the command line pick the
/// same one. The given order is kept unless another beats it.
Reordering reorder(const std::shared_ptr<const Analysis>& given, const Progress& progress);

bool canReorder(const Problem& problem);

/// A and B in another order.
struct OrderToTry {
    Permutation permutation;
    SourcePtr a;
    SourcePtr b;
};

/// The two halves of reorder(). The first is the slow one, and is the same for all tile sizes and precisions.
std::vector<OrderToTry> ordersToTry(const Problem& problem, const Progress& progress);
Reordering bestOrder(const std::shared_ptr<const Analysis>& given, std::span<const OrderToTry> orders,
                     const Progress& progress);

} // namespace spamm
