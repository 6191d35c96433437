#pragma once

#include "compute/cuda/patch_matrix.h"
#include "compute/device/combination.h"

namespace spamm::cuda {

/// Device::combine.
void combinePatches(const Combination& combination, DeviceResult& result, const Progress& progress);

/// Device::innerProduct.
double innerProductOf(const PatchMatrix& a, const PatchMatrix& b);

} // namespace spamm::cuda
