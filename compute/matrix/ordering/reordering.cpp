#include "compute/matrix/ordering/reordering.h"

#include "compute/matrix/ordering/magnitude_graph.h"
#include "compute/matrix/ordering/spectral_order.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace spamm {
namespace {

/// Ranks the orders of one problem by the area under their curves of error against work, both on logarithmic scales.
/// It takes the error from the sizes of the skipped products alone, which costs a few passes over the stored tiles. The
/// error bound would cost every product, and a bad order has billions. It stops once the area is past `toBeat`.
double costOf(const Analysis& analysis, double negligible, double toBeat, const Progress& progress)
{
    constexpr Index step = 3;
    const ProductIndex& products = analysis.products();
    double area = 0.0;
    // From what a block-diagonal product needs.
    for (Index kept = analysis.problem().tiles().k; kept < products.positive() && area <= toBeat;
         kept = std::min(kept, products.positive() / step + 1) * step) {
        progress.report("Judging an order", std::log(kept) / std::log(products.positive()));
        const double error = products.normBeyond(kept, progress);
        if (error <= negligible) {
            break;
        }
        area += std::log(error / negligible);
    }
    return area;
}

} // namespace

bool Reordering::changesOrder() const
{
    return !std::ranges::is_sorted(permutation);
}

SourcePtr Reordering::inGivenOrder(const SourcePtr& product) const
{
    return permuted(product, inverseOf(permutation), {});
}

bool canReorder(const Problem& problem)
{
    const auto [m, k, n] = problem.shape();
    return m == k && k == n;
}

std::vector<OrderToTry> ordersToTry(const Problem& problem, const Progress& progress)
{
    if (const auto [m, k, n] = problem.shape(); !canReorder(problem)) {
        throw InputError(
            fmt::format("reordering needs square matrices of one size, but A is {}×{} and B is {}×{}", m, k, k, n));
    }
    const std::vector<Permutation> found = spectralOrders(magnitudeGraph(*problem.a, *problem.b, progress), progress);
    std::vector<OrderToTry> orders;
    for (const Permutation& order : found) {
        if (!std::ranges::is_sorted(order)) {
            const SourcePtr a = permuted(problem.a, order, progress);
            orders.push_back({order, a, problem.b == problem.a ? a : permuted(problem.b, order, progress)});
        }
    }
    return orders;
}

Reordering reorder(const std::shared_ptr<const Analysis>& given, const Progress& progress)
{
    return bestOrder(given, ordersToTry(given->problem(), progress), progress);
}

Reordering bestOrder(const std::shared_ptr<const Analysis>& given, std::span<const OrderToTry> orders,
                     const Progress& progress)
{
    const Problem& problem = given->problem();
    const Index n = problem.b->cols();
    const double negligible = std::numeric_limits<double>::epsilon() * given->products().normBeyond(0, progress);

    Reordering best{identityPermutation(n), given};
    double lowestCost = std::numeric_limits<double>::infinity();
    for (const OrderToTry& order : orders) {
        Problem inOrder = problem;
        inOrder.a = order.a;
        inOrder.b = order.b;
        auto analysis = std::make_shared<const Analysis>(given->sharedDevice(), inOrder, progress);
        if (const double cost = costOf(*analysis, negligible, lowestCost, progress); cost < lowestCost) {
            lowestCost = cost;
            best = {order.permutation, std::move(analysis)};
        }
    }
    // The given order comes last: a bad one has the most tiles, and is soon out.
    if (best.changesOrder() && costOf(*given, negligible, lowestCost, progress) <= lowestCost) {
        return {identityPermutation(n), given};
    }
    return best;
}

} // namespace spamm
