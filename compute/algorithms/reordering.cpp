#include "compute/algorithms/reordering.h"

#include "compute/algorithms/spectral_order.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace spamm {
namespace {

/// Ranks the orders of one problem; lower is better.
class Judge {
public:
    Judge(const Analysis& given, const std::optional<Cut>& cut, const Progress& progress)
        : m_cut(cut), m_progress(progress)
    {
        // From what a block-diagonal product needs up to every product, whatever the given order needs.
        constexpr int points = 12;
        const double lowest = std::pow(static_cast<double>(given.problem().tiles().k), -2.0);
        for (int point = 0; point < points; ++point) {
            m_ratios.push_back(std::pow(lowest, (point + 0.5) / points));
        }
        const Cut nothing = Cut::threshold(std::numeric_limits<double>::max());
        m_negligible = std::numeric_limits<double>::epsilon() * given.evaluate(nothing, progress).summary.errorBound;
    }

    std::pair<double, double> costOf(const Analysis& analysis) const
    {
        double logBounds = 0.0;
        for (const RatioPoint& point : analysis.ratioCurve(m_ratios, m_progress)) {
            logBounds += std::log(point.summary.errorBound + m_negligible);
        }
        if (!m_cut) {
            return {0.0, logBounds};
        }
        const CutSummary summary = analysis.evaluate(*m_cut, m_progress).summary;
        return {m_cut->kind == Cut::Kind::Ratio ? summary.errorBound : summary.validRatio, logBounds};
    }

private:
    std::optional<Cut> m_cut;
    Progress m_progress;
    std::vector<double> m_ratios;
    double m_negligible = 0.0; ///< Lower bounds than this count as equal.
};

Problem permutedProblem(const Problem& problem, const Permutation& permutation, const Progress& progress)
{
    const SourcePtr a = permuted(problem.a, permutation, progress);
    return {a, problem.b == problem.a ? a : permuted(problem.b, permutation, progress), problem.tile,
            problem.precision};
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

Reordering reorder(const DevicePtr& backend, const std::shared_ptr<const Analysis>& given,
                   const std::optional<Cut>& cut, const Progress& progress)
{
    const Problem& problem = given->problem();
    const auto [m, k, n] = problem.shape();
    if (m != k || k != n) {
        throw InputError(
            fmt::format("reordering needs square matrices of one size, but A is {}×{} and B is {}×{}", m, k, k, n));
    }
    const Judge judge(*given, cut, progress);
    const SpectralOrders orders = spectralOrders(magnitudeGraph(problem, progress), progress);

    Reordering best{identityPermutation(n), given};
    auto lowestCost = judge.costOf(*given);
    for (const Permutation& order : {orders.sorted, orders.bisected}) {
        if (order == best.permutation || std::ranges::is_sorted(order)) {
            continue;
        }
        auto analysis = std::make_shared<const Analysis>(backend, permutedProblem(problem, order, progress), progress);
        if (const auto cost = judge.costOf(*analysis); cost < lowestCost) {
            lowestCost = cost;
            best = {order, std::move(analysis)};
        }
    }
    return best;
}

} // namespace spamm
