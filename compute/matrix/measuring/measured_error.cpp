#include "compute/matrix/measuring/measured_error.h"

#include "compute/core/errors.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace spamm {

std::string_view nameOf(Measure measure)
{
    switch (measure) {
    case Measure::Probe: return "probe";
    case Measure::None: return "none";
    case Measure::Exact: break;
    }
    return "exact";
}

Measure parseMeasure(std::string_view name)
{
    for (const Measure measure : {Measure::Exact, Measure::Probe, Measure::None}) {
        if (nameOf(measure) == name) {
            return measure;
        }
    }
    throw InputError(fmt::format("unknown measure '{}': choose exact, probe or none", name));
}

std::optional<double> relativeError(double error, double normExact)
{
    if (normExact > 0.0) {
        return error / normExact;
    }
    return error == 0.0 ? std::optional(0.0) : std::nullopt;
}

MeasuredError errorOf(const ErrorSums& sums, const Shape& shape)
{
    const double frobenius = std::sqrt(sums.squaredError);
    const double normExact = std::sqrt(sums.squaredExact);
    const double entries = static_cast<double>(shape.m) * static_cast<double>(shape.n);
    return {frobenius,
            relativeError(frobenius, normExact),
            normExact,
            std::sqrt(sums.squaredApprox),
            EntryErrors{sums.largestError, sums.absoluteError, sums.absoluteError / entries},
            {}};
}

MeasuredError scaled(MeasuredError error, int exponent)
{
    const auto times = [exponent](double value) { return std::ldexp(value, exponent); };
    error.frobenius = times(error.frobenius);
    error.normExact = times(error.normExact);
    error.normApprox = times(error.normApprox);
    if (error.entries) {
        error.entries = {times(error.entries->max), times(error.entries->sum), times(error.entries->mean)};
    }
    std::ranges::transform(error.perTile.values(), error.perTile.values().begin(), times);
    return error;
}

void requireFinite(double figure, Precision precision)
{
    if (!std::isfinite(figure)) {
        throw InputError(fmt::format("the result overflows the fp32 sums of a product in {}; use fp64, or scale the "
                                     "matrices down",
                                     nameOf(precision)));
    }
}

} // namespace spamm
