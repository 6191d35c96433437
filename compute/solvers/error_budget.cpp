#include "compute/solvers/error_budget.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace spamm {
namespace {

/// The estimate of the final error is taken to be at least this many thresholds, until the steps show more. It grows as
/// the threshold falls, since ever more tiles lie near it.
double errorPerThreshold(double error)
{
    return 16.0 * std::pow(1e-5 / error, 0.15);
}

/// What the rounding in all steps leaves, where errors do not grow.
double roundingOf(Precision precision)
{
    return isWide(precision) ? 8e-16 : 2e-7;
}

} // namespace

void validate(const Aim& aim)
{
    const Precision precision = aim.precision.value_or(Precision::Fp64);
    if (precision != Precision::Fp32 && !isWide(precision)) {
        throw InputError(
            fmt::format("the precision of an iteration is fp32, mixed or fp64, not {}", nameOf(precision)));
    }
    if (aim.kind == Aim::Kind::Threshold) {
        if (!std::isfinite(aim.value) || aim.value < 0.0) {
            throw InputError(fmt::format("the threshold must be finite and not negative, but is {}", aim.value));
        }
    } else if (std::isnan(aim.value) || aim.value <= 0.0 || aim.value >= 1.0) {
        throw InputError(fmt::format("the relative error must lie between 0 and 1, but is {}", aim.value));
    } else if (aim.value < roundingOf(precision) / 4) {
        throw InputError(fmt::format("a relative error of {:g} is below the precision of {}{}", aim.value,
                                     nameOf(ofEntries(precision)),
                                     precision == Precision::Fp32 ? "; choose fp64" : ""));
    }
}

ErrorBudget::ErrorBudget(const Aim& aim, TileSize tile, Precision wide)
    : m_aim(aim),
      m_wide(wide),
      m_tileFactor(std::sqrt(static_cast<double>(edgeOf(tile)) / 32)),
      // The probes take the error to be small, so a looser aim is met more closely than it asks.
      m_error(promises() ? std::min(aim.value, 0.01) : aim.value * 10)
{
}

void ErrorBudget::startAttempt(double growth)
{
    m_growth = growth;
    m_precision = precisionFor(growth);
}

double ErrorBudget::threshold(double weight) const
{
    const double negligible = 1e-6 * roundingOf(m_precision);
    return promises() ? std::max(m_error * weight * m_tileFactor / errorPerThreshold(m_error), negligible)
                      : m_aim.value;
}

double ErrorBudget::crowdingOf(double productsPerRow) const
{
    // Independent errors add up as the root of their number. Most valid products lie too far above the threshold to
    // count.
    return std::max(1.0, std::sqrt(productsPerRow) / (4 * m_tileFactor) / errorPerThreshold(m_error));
}

double ErrorBudget::closeEnough(double weight) const
{
    return std::max((promises() ? weight : 1.0) * m_error / 8, roundingOf(m_precision));
}

bool ErrorBudget::allowsFor(double growth) const
{
    return keepsPrecisionFor(growth) && (!promises() || growth <= 4 * m_growth);
}

double ErrorBudget::goal() const
{
    return promises() ? m_aim.value : 0.1;
}

double ErrorBudget::strictnessAfter(double excess) const
{
    // A miss costs a whole attempt, and twice the threshold saves about a tenth of one.
    constexpr double safeShare = 0.6;
    return std::min(m_error * std::clamp(safeShare / excess, 0.8, hasMissed() ? 1.0 : 2.0), 0.01) / m_aim.value;
}

void ErrorBudget::adopt(double strictness)
{
    m_error = promises() ? std::max(strictness * m_aim.value, finestError()) : m_error;
    m_hasAdopted = true;
}

void ErrorBudget::expectMagnification(double factor)
{
    if (!m_hasAdopted) {
        limitError(std::max(goal() / factor, finestError()));
    }
}

void ErrorBudget::limitError(double error)
{
    m_error = promises() ? std::min(m_error, error) : m_error;
}

bool ErrorBudget::tighten(double excess)
{
    if (isFinest()) {
        return false;
    }
    if (!promises()) {
        m_aim.precision = m_wide;
        return true;
    }
    // The first miss is made good by what it measured. The second shows that the error does not follow the thresholds
    // so closely, and the third that it is mostly rounding.
    const bool isMeasured = std::isfinite(excess);
    const double factor = isMeasured ? std::min(0.6 / excess, 0.5) : 1e-4;
    m_error *= m_misses == 0 ? factor : factor / 30;
    if (++m_misses >= (isMeasured ? 3 : 2) || m_error < roundingOf(finestPrecision())) {
        m_error = finestError();
    }
    return true;
}

bool ErrorBudget::isFinest() const
{
    return m_precision == finestPrecision() && (!promises() || m_error <= finestError());
}

void ErrorBudget::refuse(double error, std::string_view cause) const
{
    const std::string because = cause.empty() ? "" : fmt::format(", since {}", cause);
    const std::string left =
        error < 1.0 ? fmt::format("a relative error of up to {:.1e}", error) : "an error too large to bound";
    if (!promises()) {
        throw InputError(
            fmt::format("the threshold leaves {}{}; choose a smaller one, or ask for an error", left, because));
    }
    const std::string_view remedy = error < 1.0 ? "; ask for a larger error" : "";
    throw InputError(fmt::format("a relative error of {:g} is below the precision of {} for these matrices, whose "
                                 "rounding leaves {}{}{}",
                                 m_aim.value, nameOf(ofEntries(m_precision)), left, because,
                                 m_precision == Precision::Fp32 ? "; choose fp64" : remedy));
}

/// Below this, skipping adds nothing to the rounding.
double ErrorBudget::finestError() const
{
    return roundingOf(finestPrecision()) / 10;
}

Precision ErrorBudget::precisionFor(double growth) const
{
    return m_aim.precision.value_or(m_error >= 3 * growth * roundingOf(Precision::Fp32) ? Precision::Fp32 : m_wide);
}

} // namespace spamm
