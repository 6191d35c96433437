#pragma once

#include "compute/cuda/arrays/gpu_array.h"
#include "compute/matrix/analysis/analysis.h"

#include <optional>
#include <string>
#include <vector>

// Products whose results stay on the GPU.
namespace spamm::api {

struct ArrayOptions {
    double threshold = 0.0;
    double drop = 0.0;
    Index tile = 0;
    std::string_view precision;
};

/// C = A·B on the arrays' GPU. It is the call for a loop: it fills in no Request and finds no error bound, which would
/// take many times as long as a small product. Returns the warnings, or none where multiply() must take over, as it
/// must to name what is wrong with the arrays.
std::optional<std::vector<std::string>> multiplyArrays(const GpuArray& a, const GpuArray& b, const GpuArray& c,
                                                       const ArrayOptions& options, const Progress& progress);

/// Loads the matrices and multiplies them. Throws InputError if the sums overflow.
std::unique_ptr<DeviceMatrix> productOnDevice(const Analysis& analysis, double threshold, double drop,
                                              const Progress& progress);

/// A GPU drops every tile that is too small for a norm. For a tolerance below those, the host scales the product up.
bool gpuCanDrop(double drop);

} // namespace spamm::api
