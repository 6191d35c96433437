#include "compute/sources/generators/generator_spec.h"

#include "compute/core/errors.h"
#include "compute/sources/generators/box_spec.h"
#include "compute/sources/generators/kernel_spec.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <ranges>

namespace spamm {
namespace {

constexpr std::array decays{Decay::Exponential, Decay::Algebraic, Decay::None};

std::string_view prefixOf(Decay decay)
{
    switch (decay) {
    case Decay::Exponential: return "exp:";
    case Decay::Algebraic: return "alg:";
    case Decay::None: break;
    }
    return "ones:";
}

auto findDecay(std::string_view text)
{
    return std::ranges::find_if(decays, [text](Decay decay) { return text.starts_with(prefixOf(decay)); });
}

std::string_view trimmed(std::string_view text)
{
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    return text.substr(0, text.find_last_not_of(' ') + 1);
}

template <typename Number>
Number parseNumber(std::string_view key, std::string_view text)
{
    Number number{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc{} || end != text.end()) {
        throw InputError(
            fmt::format("{} must be a {}number, not '{}'", key, std::is_integral_v<Number> ? "whole " : "", text));
    }
    return number;
}

void applySetting(GeneratorSpec& spec, std::string_view key, std::string_view value)
{
    const bool decaying = spec.decay != Decay::None;
    if (key == "n") {
        spec.rows = spec.cols = parseNumber<Index>(key, value);
    } else if (key == "rows") {
        spec.rows = parseNumber<Index>(key, value);
    } else if (key == "cols") {
        spec.cols = parseNumber<Index>(key, value);
    } else if (key == "c" && decaying) {
        spec.c = parseNumber<double>(key, value);
    } else if (key == "v" && decaying) {
        spec.v = parseNumber<double>(key, value);
    } else if (key == "noise") {
        spec.noise = parseNumber<double>(key, value);
    } else if (key == "seed") {
        spec.seed = parseNumber<std::uint64_t>(key, value);
    } else if (key == "signs") {
        if (value != "random") {
            throw InputError(fmt::format("signs can only be 'random', not '{}'", value));
        }
        spec.randomSigns = true;
    } else {
        throw InputError(fmt::format("unknown setting '{}'; this generator has n, rows, cols, {}noise, signs and seed",
                                     key, decaying ? "c, v, " : ""));
    }
}

GeneratorSpec parseSettings(Decay decay, std::string_view settings)
{
    GeneratorSpec spec = defaultSpec(decay, 0, 0);
    const std::set<std::string_view> given =
        readSettings(settings, [&](std::string_view key, std::string_view value) { applySetting(spec, key, value); });
    const std::size_t sidesGiven = given.count("rows") + given.count("cols");
    if (sidesGiven != (given.contains("n") ? 0U : 2U)) {
        throw InputError("give the size either as n, or as rows and cols");
    }
    return spec;
}

} // namespace

std::set<std::string_view> readSettings(std::string_view settings,
                                        const std::function<void(std::string_view key, std::string_view value)>& apply)
{
    std::set<std::string_view> given;
    for (const auto part : std::views::split(settings, ',')) {
        const std::string_view setting(part.begin(), part.end());
        const std::size_t equals = setting.find('=');
        if (equals == std::string_view::npos) {
            throw InputError(fmt::format("expected name=value, not '{}' (decimals take a point)", setting));
        }
        const std::string_view key = trimmed(setting.substr(0, equals));
        if (!given.insert(key).second) {
            throw InputError(fmt::format("{} is given twice", key));
        }
        apply(key, trimmed(setting.substr(equals + 1)));
    }
    return given;
}

Index parseWholeSetting(std::string_view key, std::string_view text)
{
    return parseNumber<Index>(key, text);
}

double parseRealSetting(std::string_view key, std::string_view text)
{
    return parseNumber<double>(key, text);
}

std::uint64_t parseSeedSetting(std::string_view text)
{
    return parseNumber<std::uint64_t>("seed", text);
}

GeneratorSpec defaultSpec(Decay decay, Index rows, Index cols)
{
    GeneratorSpec spec{.decay = decay, .rows = rows, .cols = cols};
    if (decay == Decay::Algebraic) {
        spec.c = 0.1;
        spec.v = 0.1;
    }
    return spec;
}

bool isGeneratorSpec(std::string_view text)
{
    return findDecay(text) != decays.end() || isBoxSpec(text) || isKernelSpec(text);
}

GeneratorSpec parseGeneratorSpec(std::string_view text)
{
    try {
        const auto* decay = findDecay(text);
        if (decay == decays.end()) {
            throw InputError("a generator starts with exp:, alg: or ones:");
        }
        return parseSettings(*decay, text.substr(prefixOf(*decay).size()));
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", text, error.what()));
    }
}

std::string toText(const GeneratorSpec& spec)
{
    const GeneratorSpec defaults = defaultSpec(spec.decay, spec.rows, spec.cols);
    std::string text(prefixOf(spec.decay));
    text +=
        spec.rows == spec.cols ? fmt::format("n={}", spec.rows) : fmt::format("rows={},cols={}", spec.rows, spec.cols);
    const auto append = [&text](bool needed, std::string_view key, const auto& value) {
        if (needed) {
            text += fmt::format(",{}={}", key, value);
        }
    };
    append(spec.decay != Decay::None && spec.c != defaults.c, "c", spec.c);
    append(spec.decay != Decay::None && spec.v != defaults.v, "v", spec.v);
    append(spec.randomSigns, "signs", "random");
    append(spec.noise != defaults.noise, "noise", spec.noise);
    append(spec.seed != defaults.seed, "seed", spec.seed);
    return text;
}

} // namespace spamm
