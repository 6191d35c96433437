#include "compute/lab/studies/shared.h"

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

void requireErrorAim(const Request& request)
{
    if (!request.cut || request.cut->kind != Cut::Kind::Error) {
        throw InputError("give the relative error that you can accept, with --error R");
    }
}

void noteOnBaseline(const std::optional<double>& denseSeconds, Record& record)
{
    if (!denseSeconds) {
        record.notes.emplace_back("the dense product does not fit in memory, so it has no time to compare with");
    }
}

} // namespace spamm
