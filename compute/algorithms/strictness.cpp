#include "compute/algorithms/strictness.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace spamm {
namespace {

/// An estimate from 32 probes is this much too low once in 300 times if the error has rank 1, and all but never if it
/// has more.
constexpr double safety = 1.5;

/// The estimate of the final error is about this many thresholds on boxes of water, with a margin. Rods and molecules
/// have less. It grows as the threshold falls, since ever more tiles lie near it.
double errorPerThreshold(double error)
{
    return 16.0 * std::pow(1e-5 / error, 0.15);
}

/// What the rounding in all steps leaves, where errors do not grow.
double roundingOf(Precision precision)
{
    return precision == Precision::Fp64 ? 8e-16 : 2e-7;
}

} // namespace

void validate(const Aim& aim)
{
    const Precision precision = aim.precision.value_or(Precision::Fp64);
    if (precision != Precision::Fp32 && precision != Precision::Fp64) {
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
                                     nameOf(precision), precision == Precision::Fp32 ? "; choose fp64" : ""));
    }
}

Strictness::Strictness(const Aim& aim, TileSize tile)
    : m_aim(aim),
      m_tileFactor(std::sqrt(static_cast<double>(edgeOf(tile)) / 32)),
      // The probes take the error to be small, so a looser aim is met more closely than it asks.
      m_error(promises() ? std::min(aim.value, 0.01) : aim.value * 10)
{
}

void Strictness::startAttempt(double growth)
{
    m_growth = growth;
    m_precision = precisionFor(growth);
}

double Strictness::threshold(double weight) const
{
    return promises() ? m_error * weight * m_tileFactor / errorPerThreshold(m_error) : m_aim.value;
}

double Strictness::closeEnough() const
{
    return std::max(m_error / 8, roundingOf(m_precision));
}

bool Strictness::allowsFor(double growth) const
{
    return precisionFor(std::max(growth, m_growth)) == m_precision && (!promises() || growth <= 4 * m_growth);
}

bool Strictness::isMetBy(double estimate) const
{
    return promises() ? estimate * safety <= m_aim.value : std::isfinite(estimate);
}

bool Strictness::tighten(double estimate)
{
    // Below this, skipping adds nothing to the rounding.
    const Precision finest = m_aim.precision.value_or(Precision::Fp64);
    const double least = roundingOf(finest) * m_growth / 100;
    if (!promises() || (m_error <= least && m_precision == finest)) {
        return false;
    }
    const double factor = 0.7 * m_aim.value / safety / estimate;
    m_error = std::min(m_error, std::max(least, m_error * (factor > 1e-3 ? std::min(factor, 0.5) : 1e-3)));
    return true;
}

void Strictness::refuseAsBelowPrecision(double estimate) const
{
    throw InputError(fmt::format("a relative error of {:g} is below the precision of {} for these matrices, whose "
                                 "rounding leaves about {:.1e}{}",
                                 m_aim.value, nameOf(m_precision), estimate,
                                 m_precision == Precision::Fp32 ? "; choose fp64" : ""));
}

Precision Strictness::precisionFor(double growth) const
{
    return m_aim.precision.value_or(m_error >= 3 * growth * roundingOf(Precision::Fp32) ? Precision::Fp32
                                                                                        : Precision::Fp64);
}

} // namespace spamm
