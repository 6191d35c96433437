#include "ui/figures/axes.h"

#include <algorithm>
#include <cmath>

namespace spamm::ui {

double Axis::shareOf(double value) const
{
    if (log) {
        return (std::log10(value) - std::log10(range.low)) / (std::log10(range.high) - std::log10(range.low));
    }
    return (value - range.low) / range.size();
}

double Axis::valueAt(double share) const
{
    if (log) {
        return std::pow(10.0, std::lerp(std::log10(range.low), std::log10(range.high), share));
    }
    return std::lerp(range.low, range.high, share);
}

AxisFitter::AxisFitter(QString label, bool log, Axis::Format format) : m_axis{std::move(label), {}, log, format} {}

void AxisFitter::include(double value)
{
    if (std::isfinite(value) && (value > 0.0 || !m_axis.log)) {
        const Interval seen = m_seen.value_or(Interval{value, value});
        m_seen = Interval{std::min(seen.low, value), std::max(seen.high, value)};
    }
}

void AxisFitter::cutOffBelow(double value)
{
    if (m_seen && value < m_seen->high) {
        m_seen->low = std::max(m_seen->low, value);
    }
}

Axis AxisFitter::axis(double padding) const
{
    Axis axis = m_axis;
    axis.log = axis.log && m_seen;
    axis.range = m_seen.value_or(Interval{0.0, 1.0});
    auto& [low, high] = axis.range;
    if (high - low <= 1e-6 * std::abs(high)) {
        const double slack = high == 0.0 ? 1.0 : std::abs(high) / 2.0;
        axis.range = axis.log ? Interval{low / 10.0, high * 10.0} : Interval{low - slack, high + slack};
    }
    if (padding > 0.0) {
        constexpr double extreme = 1e307;
        axis.range = {std::max(axis.valueAt(-padding), axis.log ? 1.0 / extreme : -extreme),
                      std::min(axis.valueAt(1.0 + padding), extreme)};
    }
    return axis;
}

Axis colourAxis(const TileMap& values, const ColourSetting& setting, const QString& label, Axis::Format format,
                double least)
{
    AxisFitter fitter(label, setting.log, format);
    // Zero has a colour of its own, so the ramp of a count starts at 1.
    const double lowest = format == Axis::Format::Whole ? 1.0 : 0.0;
    const Interval range = setting.locked.value_or(Interval{lowest, values.largest() > 0.0 ? values.largest() : 1.0});
    fitter.include(setting.log && range.low <= 0.0 ? std::min(values.smallestPositive(), range.high) : range.low);
    fitter.include(range.high);
    if (setting.log && !setting.locked) {
        fitter.cutOffBelow(
            std::pow(10.0, std::floor(std::log10(least > 0.0 ? std::min(least, range.high / 10) : 1e-8 * range.high))));
    }
    return fitter.axis(0.0);
}

} // namespace spamm::ui
