#include "compute/lab/commands/shared.h"

#include "compute/lab/widening.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace spamm {
namespace {

void checkRatios(std::span<const double> ratios)
{
    for (const double ratio : ratios) {
        validate(Cut::ratio(ratio));
    }
}

void checkPoints(std::span<const double> numbers)
{
    if (const Index points = soleCount(numbers); points > maxSweepPoints) {
        throw InputError(fmt::format("{} points are more than the limit of {}", points, maxSweepPoints));
    }
}

} // namespace

Parameter ratiosParameter(std::string help)
{
    return {"ratios", "R,R,...", std::move(help), checkRatios};
}

Parameter pointsParameter(std::string help)
{
    return {"points", "N", std::move(help), checkPoints};
}

Index soleCount(std::span<const double> numbers, Index least)
{
    constexpr double largestExact = 0x1p53;
    if (numbers.size() != 1 || numbers[0] < static_cast<double>(least) || numbers[0] > largestExact ||
        numbers[0] != std::floor(numbers[0])) {
        throw InputError(
            fmt::format("expected a whole number from {} up, but found {}", least, fmt::join(numbers, ",")));
    }
    return static_cast<Index>(numbers[0]);
}

Fields errorFields(const std::optional<MeasuredError>& error)
{
    const MeasuredError unmeasured;
    const MeasuredError& known = error ? *error : unmeasured;
    const EntryErrors entries = known.entries.value_or(EntryErrors{});
    const bool isExact = known.entries.has_value();
    const std::string mark = isExact ? "" : " (estimate)";
    const auto field = [](bool exists, const char* key, const std::string& label, std::optional<double> figure) {
        return exists ? Field{key, label, figure} : Field{key, "", std::nullopt};
    };
    return {field(error.has_value(), "error_frobenius", "error, Frobenius" + mark, known.frobenius),
            field(error.has_value(), "error_relative", "error, relative" + mark, known.relative),
            field(isExact, "error_max", "error, largest", entries.max),
            field(isExact, "error_sum", "error, sum", entries.sum),
            field(isExact, "error_mean", "error, mean", entries.mean),
            field(error.has_value(), "norm_exact", "norm of exact product" + mark, known.normExact)};
}

void requireErrorAim(const Request& request)
{
    if (!request.cut || request.cut->kind != Cut::Kind::Error) {
        throw InputError("give the relative error that you can accept, with --error R");
    }
}

std::optional<double> maxErrorOf(const Request& request)
{
    return request.cut && request.cut->kind == Cut::Kind::MaxError ? std::optional(request.cut->value) : std::nullopt;
}

void warnIfBelowEstimatedFloor(Prepared& prepared, Record& record, const Progress& progress)
{
    const std::optional<double> most = maxErrorOf(record.request);
    if (!most) {
        return;
    }
    if (const double floor = estimatedFloor(*prepared.analysis(), progress); *most < floor) {
        record.warnings.push_back(
            fmt::format("--max-error {:g} limits the skipping error only, and may be below the rounding floor of {}, "
                        "which can reach {:.1g} here; a measured product shows it",
                        *most, nameOf(record.request.problem.precision), floor));
    }
}

void warnIfAboveMaximum(const MeasuredError& error, double dropError, Prepared& prepared, Record& record,
                        const Progress& progress)
{
    const std::optional<double> most = maxErrorOf(record.request);
    if (!most || error.frobenius <= *most) {
        return;
    }
    const double floor = prepared.roundingFloor(error.entries ? Measure::Exact : Measure::Probe, progress);
    if (*most < floor) {
        record.warnings.push_back(fmt::format("--max-error {:g} limits the skipping error only, and is below the "
                                              "rounding floor of {}, which is {:.3g} here",
                                              *most, nameOf(record.request.problem.precision), floor));
    } else {
        record.warnings.push_back(
            fmt::format("the {} error is above --max-error {:g}, which limits the skipping error only; the rounding "
                        "floor of {:.3g} adds to it{}",
                        error.entries ? "measured" : "estimated", *most, floor,
                        dropError > 0.0 ? fmt::format(", and so does the drop error of {:.3g}", dropError) : ""));
    }
}

void noteOnBaseline(const std::optional<double>& denseSeconds, Record& record)
{
    if (!denseSeconds) {
        record.notes.emplace_back("the dense product does not fit in memory, so it has no time to compare with");
    }
}

} // namespace spamm
