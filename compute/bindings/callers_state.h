#pragma once

#include "compute/core/floating_point.h"
#include "compute/cuda/gpu_context.h"

namespace spamm::bindings {

/// Every call from another program holds one, so that it leaves the calling thread as it found it.
struct CallersStateKept {
    FloatingPointScope floatingPoint = FloatingPointScope();
    CurrentGpuKept gpu;
};

} // namespace spamm::bindings
