#pragma once

#include "compute/core/index.h"

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <string_view>

namespace spamm {

/// With d = |row − col|: c·v^d, c / (d^v + 1), or 1.
enum class Decay { Exponential, Algebraic, None };

struct GeneratorSpec {
    Decay decay = Decay::Exponential;
    Index rows = 0;
    Index cols = 0;
    double c = 1.0;
    double v = 0.9;
    double noise = 0.0; ///< Each entry is scaled by a random factor in (1 − noise, 1].
    bool randomSigns = false;
    std::uint64_t seed = 0;

    bool operator==(const GeneratorSpec&) const = default;
};

/// A generator of this kind with its default c and v.
GeneratorSpec defaultSpec(Decay decay, Index rows, Index cols);

/// Whether the text starts with `exp:`, `alg:`, `ones:`, `kernel:` or a material such as `water:`, and so names no
/// file.
bool isGeneratorSpec(std::string_view text);

/// Reads, for example, `exp:n=4096,v=0.95`. Throws InputError.
GeneratorSpec parseGeneratorSpec(std::string_view text);

/// The shortest text that parses back to the spec.
std::string toText(const GeneratorSpec& spec);

/// Hands over each of a generator's `name=value,...`, and returns the names. Throws InputError.
std::set<std::string_view> readSettings(std::string_view settings,
                                        const std::function<void(std::string_view key, std::string_view value)>& apply);

Index parseWholeSetting(std::string_view key, std::string_view text);
double parseRealSetting(std::string_view key, std::string_view text);
std::uint64_t parseSeedSetting(std::string_view text);

} // namespace spamm
