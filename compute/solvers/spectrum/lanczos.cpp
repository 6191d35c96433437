#include "compute/solvers/spectrum/lanczos.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace spamm {
namespace {

/// Σ p(x)² over the polynomials, or 0 unless x is above all their zeros, which are the Ritz values. Its inverse bounds
/// the share of all eigenvalues from x up (Chebyshev, Markov and Stieltjes).
double christoffelSum(const Tridiagonal& recurrence, double x)
{
    constexpr double saturated = 1e100;
    double sum = 1.0;
    double square = 1.0;
    double carried = 0.0;
    for (std::size_t k = 0; k < recurrence.diagonal.size(); ++k) {
        const double pivot = x - recurrence.diagonal[k] - carried;
        if (!(pivot > 0.0)) {
            return 0.0;
        }
        const double beside = recurrence.beside[k];
        square = beside > 0.0 ? std::min(square * std::pow(pivot / beside, 2), saturated) : saturated;
        sum += square;
        carried = beside * (beside / pivot);
    }
    return sum;
}

/// The lowest x from `low` up at which the sum exceeds this, or one that is further from `low` by the tolerance's
/// share. It does at `high`.
double whereSumExceeds(const Tridiagonal& recurrence, double sum, double low, double high, double tolerance)
{
    constexpr int halvings = 64;
    const double start = low;
    for (int halving = 0; halving < halvings && high - low > tolerance * (high - start); ++halving) {
        const double middle = std::midpoint(low, high);
        (christoffelSum(recurrence, middle) > sum ? high : low) = middle;
    }
    return high;
}

/// Returns the squared length to go on with.
double extend(Tridiagonal& recurrence, double diagonal, double squaredLength)
{
    if (recurrence.isComplete()) {
        return 0.0;
    }
    const double size = std::abs(diagonal) + (recurrence.beside.empty() ? 0.0 : recurrence.beside.back());
    const double length = std::sqrt(squaredLength);
    recurrence.diagonal.push_back(diagonal);
    // What rounding alone leaves has no direction worth following. Nor has what is not a number.
    recurrence.beside.push_back(length > 1e-15 * size && std::isfinite(length) ? length : 0.0);
    return recurrence.isComplete() ? 0.0 : squaredLength;
}

} // namespace

SpectrumEnd Tridiagonal::top(double leastShare) const
{
    const double highest = std::ranges::max(diagonal);
    const double reach = 2 * std::ranges::max(beside);
    const double seen = whereSumExceeds(*this, 0.0, highest, highest + reach, 1e-15);
    return {seen, whereSumExceeds(*this, 1.0 / leastShare, seen, seen + reach / std::sqrt(leastShare), 1e-3)};
}

SpectrumEnd Tridiagonal::bottom(double leastShare) const
{
    Tridiagonal negated = *this;
    std::ranges::transform(diagonal, negated.diagonal.begin(), std::negate());
    const SpectrumEnd end = negated.top(leastShare);
    return {-end.seen, -end.bound};
}

Lanczos::Lanczos(Operator matrix, const Vectors& start, Runs runs)
    : m_matrix(std::move(matrix)), m_runs(runs), m_current(normalised(start, dotsOf(start, start)))
{
}

void Lanczos::step()
{
    Vectors next = m_matrix(m_current);
    if (m_previous) {
        next.add({-m_first.beside.back(), -m_second.beside.back()}, *m_previous);
    }
    const Halves diagonal = dotsOf(next, m_current);
    next.add({-diagonal.first, -diagonal.second}, m_current);
    const Halves squares = dotsOf(next, next);
    m_previous = std::exchange(m_current, normalised(next, {extend(m_first, diagonal.first, squares.first),
                                                            extend(m_second, diagonal.second, squares.second)}));
    ++m_steps;
}

void Lanczos::advance()
{
    for (const Index end = m_steps + 1 + m_steps / 16; m_steps < end;) {
        step();
    }
}

Halves Lanczos::dotsOf(const Vectors& one, const Vectors& other) const
{
    return m_runs == Runs::One ? Halves(one.dot(other)) : one.dots(other);
}

Vectors Lanczos::normalised(const Vectors& vectors, Halves squaredLengths) const
{
    const auto factorFor = [](double square) { return square > 0.0 ? 1.0 / std::sqrt(square) : 0.0; };
    return vectors.scaled({factorFor(squaredLengths.first), factorFor(squaredLengths.second)});
}

double largestEigenvalueBound(const Operator& matrix, const Probes& probes)
{
    Lanczos lanczos(matrix, probes.gaussian());
    SpectrumEnd top;
    do {
        lanczos.step();
        top = lanczos.first().top(Probes::leastOverlap / static_cast<double>(probes.rows()));
    } while (top.doubt() > std::abs(top.seen) / 5);
    return top.bound;
}

double spectralNormBound(const Operator& matrix, const Vectors& timesProbes, const Probes& probes, double tiny)
{
    // The root of ‖M²‖ is too high by only the fourth root of the rank, and takes a single pass.
    const double rough = std::sqrt(matrix(timesProbes).normBound());
    if (!std::isfinite(rough) || rough <= tiny) {
        return rough;
    }
    return std::sqrt(largestEigenvalueBound([&](const Vectors& vectors) { return matrix(matrix(vectors)); }, probes));
}

} // namespace spamm
