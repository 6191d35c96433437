#pragma once

#include "compute/solvers/overlap/conditioning.h"
#include "compute/solvers/stepper.h"

namespace spamm {

/// The inverse root of S ÷ its scale, by the coupled Newton-Schulz iteration. `laterGrowth` is that of the errors in Z,
/// in whatever uses it. Returns none where the attempt must be started again, and throws InputError where none can
/// succeed.
std::optional<DeviceResult> symmetricRoot(Stepper& stepper, Conditioning& s, double laterGrowth);

} // namespace spamm
