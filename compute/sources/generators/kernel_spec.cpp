#include "compute/sources/generators/kernel_spec.h"

#include "compute/core/errors.h"
#include "compute/sources/generators/generator_spec.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <span>

namespace spamm {
namespace {

constexpr std::string_view kernelPrefix = "kernel:";
constexpr std::array<std::string_view, 2> pointOrders{"random", "spatial"};

Index positionAmong(std::span<const std::string_view> names, std::string_view key, std::string_view value)
{
    const auto found = std::ranges::find(names, value);
    if (found == names.end()) {
        throw InputError(fmt::format("{} must be one of {}, not '{}'", key, fmt::join(names, ", "), value));
    }
    return found - names.begin();
}

void applySetting(KernelSpec& spec, std::string_view key, std::string_view value)
{
    if (key == "n") {
        spec.points = parseWholeSetting(key, value);
    } else if (key == "dim") {
        spec.dimensions = parseWholeSetting(key, value);
    } else if (key == "kind") {
        spec.kind = static_cast<KernelSpec::Kind>(positionAmong(KernelSpec::kindNames, key, value));
    } else if (key == "length") {
        spec.length = parseRealSetting(key, value);
    } else if (key == "order") {
        spec.isSorted = positionAmong(pointOrders, key, value) == 1;
    } else if (key == "seed") {
        spec.seed = parseSeedSetting(value);
    } else {
        throw InputError(
            fmt::format("unknown setting '{}'; this generator has n, dim, kind, length, order and seed", key));
    }
}

void validate(const KernelSpec& spec)
{
    constexpr Index mostPoints = 16'000'000;
    if (spec.points < 1 || spec.points > mostPoints) {
        throw InputError(fmt::format("give the number of points as n, from 1 to {}", mostPoints));
    }
    if (spec.dimensions != 2 && spec.dimensions != 3) {
        throw InputError("dim must be 2 or 3");
    }
    if (!std::isnormal(spec.length) || spec.length < 0.0) {
        throw InputError("length must be finite and above 0");
    }
}

} // namespace

bool isKernelSpec(std::string_view text)
{
    return text.starts_with(kernelPrefix);
}

KernelSpec parseKernelSpec(std::string_view text)
{
    try {
        KernelSpec spec;
        readSettings(text.substr(kernelPrefix.size()),
                     [&](std::string_view key, std::string_view value) { applySetting(spec, key, value); });
        validate(spec);
        return spec;
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", text, error.what()));
    }
}

std::string toText(const KernelSpec& spec)
{
    const KernelSpec usual;
    std::string text = fmt::format("{}n={}", kernelPrefix, spec.points);
    const auto append = [&text](bool needed, std::string_view key, const auto& value) {
        text += needed ? fmt::format(",{}={}", key, value) : "";
    };
    append(spec.dimensions != usual.dimensions, "dim", spec.dimensions);
    append(spec.kind != usual.kind, "kind", KernelSpec::kindNames.at(static_cast<std::size_t>(spec.kind)));
    append(spec.length != usual.length, "length", spec.length);
    append(spec.isSorted, "order", pointOrders.back());
    append(spec.seed != usual.seed, "seed", spec.seed);
    return text;
}

} // namespace spamm
