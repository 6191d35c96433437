#pragma once

#include "compute/backend.h"

namespace spamm {

BackendPtr makeCpuBackend();

} // namespace spamm
