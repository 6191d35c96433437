#pragma once

#include "compute/core/floating_point.h"
#include "compute/cuda/runtime/gpu_context.h"

namespace spamm::api {

/// Every call from another program holds one, so that it leaves the calling thread as it found it.
struct CallersStateKept {
    FloatingPointScope floatingPoint = FloatingPointScope();
    CurrentGpuKept gpu;
};

} // namespace spamm::api
