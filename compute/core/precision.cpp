#include "compute/core/precision.h"

#include "compute/core/errors.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

namespace spamm {
namespace {

/// A binary floating-point format narrower than fp32.
struct ShortFormat {
    double smallestNormal;
    double largest;
    double unitToSpacing; ///< 1.5 · 2^(53 − significant bits)
};

constexpr ShortFormat fp16Format{0x1p-14, 65504.0, 0x1.8p42};
constexpr ShortFormat bf16Format{0x1p-126, 0x1.fep127, 0x1.8p45};

/// Adding a number whose spacing in double equals the value's spacing in the format makes the processor do the
/// rounding, once, where going through fp32 would round twice.
double roundedToShort(const ShortFormat& format, double value)
{
    constexpr std::uint64_t exponentBits = 0x7ff0'0000'0000'0000;
    const auto binade = std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) & exponentBits);
    const double shift = std::min(std::max(binade, format.smallestNormal), 0x1p200) * format.unitToSpacing;
    const double rounded = (value + shift) - shift;
    return rounded * (std::abs(rounded) > format.largest ? std::numeric_limits<double>::infinity() : 1.0);
}

} // namespace

std::string_view nameOf(Precision precision)
{
    switch (precision) {
    case Precision::Fp64: return "fp64";
    case Precision::Mixed: return "mixed";
    case Precision::Fp16: return "fp16";
    case Precision::Bf16: return "bf16";
    case Precision::Tf32: return "tf32";
    case Precision::Fp32: break;
    }
    return "fp32";
}

Precision parsePrecision(std::string_view name)
{
    if (name == nameOf(Precision::Mixed)) {
        return Precision::Mixed;
    }
    for (const Precision precision : entryPrecisions) {
        if (nameOf(precision) == name) {
            return precision;
        }
    }
    throw InputError(fmt::format("unknown precision '{}': choose fp32, fp64, fp16, bf16, tf32 or mixed", name));
}

Index inputBytes(Precision precision)
{
    return precision == Precision::Fp16 || precision == Precision::Bf16 ? 2 : resultBytes(precision);
}

Index resultBytes(Precision precision)
{
    return isWide(precision) ? 8 : 4;
}

double unitRoundoff(Precision precision)
{
    switch (precision) {
    case Precision::Mixed:
    case Precision::Fp64: return 0x1p-53;
    case Precision::Fp32: return 0x1p-24;
    case Precision::Bf16: return 0x1p-8;
    case Precision::Fp16:
    case Precision::Tf32: break;
    }
    return 0x1p-11;
}

double roundedTo(Precision precision, double value)
{
    roundTo(precision, {&value, 1});
    return value;
}

void roundTo(Precision precision, std::span<double> values)
{
    if (precision == Precision::Fp32 || precision == Precision::Tf32) {
        for (double& value : values) {
            value = static_cast<float>(value);
        }
    } else if (!isWide(precision)) {
        const ShortFormat format = precision == Precision::Fp16 ? fp16Format : bf16Format;
        for (double& value : values) {
            value = roundedToShort(format, value);
        }
    }
}

double smallestSurvivor(Precision precision)
{
    // Positive doubles are ordered as their bits are.
    std::uint64_t flushed = 0;
    auto kept = std::bit_cast<std::uint64_t>(1.0);
    while (kept - flushed > 1) {
        const std::uint64_t middle = std::midpoint(flushed, kept);
        (roundedTo(precision, std::bit_cast<double>(middle)) == 0.0 ? flushed : kept) = middle;
    }
    return std::bit_cast<double>(kept);
}

void requireFits(Precision precision, double magnitude, std::string_view matrixName)
{
    const auto fits = [magnitude](Precision candidate) { return std::isfinite(roundedTo(candidate, magnitude)); };
    if (fits(precision)) {
        return;
    }
    std::vector<std::string_view> fitting;
    for (const Precision candidate : entryPrecisions) {
        if (fits(candidate)) {
            fitting.push_back(nameOf(candidate));
        }
    }
    throw InputError(fmt::format("{} has an entry of magnitude {:g}, which overflows {}; it fits in {}", matrixName,
                                 magnitude, nameOf(precision), fmt::join(fitting, ", ")));
}

} // namespace spamm
