#pragma once

#include <functional>

namespace spamm {

/// The median of the seconds that `run` returns, after a warm-up.
double medianSeconds(const std::function<double()>& run);

} // namespace spamm
