#pragma once

#include "compute/core/index.h"

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace spamm {

/// A covariance function between random points, which have a density of 1 in a square or a cube.
struct KernelSpec {
    enum class Kind { Exponential, Matern32, Matern52, Gaussian };

    static constexpr std::array<std::string_view, 4> kindNames{"exponential", "matern32", "matern52", "gaussian"};

    Index points = 0;
    Index dimensions = 2;
    Kind kind = Kind::Matern32;
    double length = 1.0;
    bool isSorted = false; ///< In space. Otherwise the points come as they were drawn.
    std::uint64_t seed = 0;

    bool operator==(const KernelSpec&) const = default;
};

bool isKernelSpec(std::string_view text);

/// Reads, for example, `kernel:n=4096,dim=3,kind=gaussian,length=2,order=spatial`. Throws InputError.
KernelSpec parseKernelSpec(std::string_view text);

/// The shortest text that parses back to the spec.
std::string toText(const KernelSpec& spec);

} // namespace spamm
