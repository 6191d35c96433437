#pragma once

#include "compute/matrix/analysis/analysis.h"

#include <optional>
#include <string>

namespace spamm {

/// What rounding can add to the error of a product, from the norm maps alone.
double estimatedFloor(const Analysis& analysis, const Progress& progress);

/// For a precision that was left to the program: a note, if it is fp32, and the product underflows in it or rounding
/// may exceed the maximum error. `floorOf` gives estimatedFloor().
std::optional<std::string> whyToWiden(const Analysis& analysis, const std::optional<Cut>& cut,
                                      const std::function<double()>& floorOf);

inline std::optional<std::string> whyToWiden(const Analysis& analysis, const std::optional<Cut>& cut,
                                             const Progress& progress)
{
    return whyToWiden(analysis, cut, [&] { return estimatedFloor(analysis, progress); });
}

} // namespace spamm
