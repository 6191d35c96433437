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

ErrorSums totalOf(std::span<const ErrorSums> parts)
{
    ErrorSums total;
    for (const ErrorSums& part : parts) {
        total.add(part);
    }
    return total;
}

MeasuredError errorOfProbes(std::span<const ErrorSums> ofVectors, const Shape& shape)
{
    const ErrorSums total = totalOf(ofVectors);
    MeasuredError error = errorOf(total, shape);
    error.entries = std::nullopt;
    // From how much the vectors disagree: 12% for an error of rank 1, and under 1% for one spread over many tiles.
    const auto count = static_cast<double>(ofVectors.size());
    const double mean = total.squaredError / count;
    double variance = 0.0;
    for (const ErrorSums& ofVector : ofVectors) {
        variance += mean > 0.0 ? std::pow(ofVector.squaredError / mean - 1.0, 2) / (count - 1.0) : 0.0;
    }
    error.uncertainty = std::sqrt(variance / count) / 2;
    return error;
}

void rescaleProbed(MeasuredError& probed, double normApprox)
{
    if (probed.normApprox > 0.0 && normApprox > 0.0) {
        probed.normExact *= normApprox / probed.normApprox;
        probed.relative = relativeError(probed.frobenius, probed.normExact);
    }
    probed.normApprox = normApprox;
}

} // namespace spamm
