#pragma once

#include "compute/lab/prepared.h"

namespace spamm {

/// What rounding can add to the error of a product, from the norm maps alone.
double estimatedFloor(const Analysis& analysis, const Progress& progress);

/// A note, if the request's fp32 was left to the program, and the product underflows in it or rounding may exceed the
/// maximum error. `floorOf` gives estimatedFloor().
std::optional<std::string> whyToWiden(const Request& request, const Analysis& analysis,
                                      const std::function<double()>& floorOf);

struct WideEnough {
    std::shared_ptr<Prepared> prepared;
    std::optional<std::string> note; ///< Why the precision was widened, if it was.
};

using Prepare = std::function<std::shared_ptr<Prepared>(const ProblemSettings&)>;

/// Prepares the request's problem, and changes it to fp64 where there is a reason to.
WideEnough prepareWideEnough(Request& request, const Prepare& prepare, const Progress& progress);

} // namespace spamm
