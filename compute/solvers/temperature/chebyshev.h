#pragma once

#include "compute/core/index.h"

#include <functional>
#include <span>
#include <vector>

namespace spamm {

/// The coefficients of the series that meets a function on [−1, 1] at so many Chebyshev nodes.
std::vector<double> chebyshevSeries(const std::function<double(double)>& function, Index nodes);

/// The lowest degree beyond which the terms add up to no more than the tolerance.
Index degreeFor(std::span<const double> series, double tolerance);

} // namespace spamm
