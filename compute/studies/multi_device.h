#pragma once

#include "compute/backend.h"
#include "compute/studies/device_split.h"

#include <vector>

namespace spamm {

/// Runs stage 3 on all the back ends at once, with the same bits as one of them gives. Each holds all of B, and its own
/// tile rows of A and C; a balanced split deals them again, untimed, when the threshold calls for it. Stages 1 and 2
/// run on the first. One back end may be named several times. Throws InputError for none, or more than maxDevices.
BackendPtr makeMultiDeviceBackend(std::vector<BackendPtr> devices, SplitKind kind);

} // namespace spamm
