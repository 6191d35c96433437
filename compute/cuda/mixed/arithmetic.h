#pragma once

#include "compute/cuda/mixed/built_matrix.h"
#include "compute/device/combination.h"

// Device's calls where they give a mixed matrix.
namespace spamm::cuda::mixed {

/// Whether this product is one that multiplyAdd() takes.
bool canMultiply(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options);

/// Whether combine() takes it, or multiplyAdd() if it lacks its first matrix.
bool canCombine(const Combination& combination);

/// The operands may be of any kind. The result is none of them.
void multiplyAdd(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options,
                 const Combination& combination, DeviceResult& result, const Progress& progress);

void combine(const Combination& combination, DeviceResult& result, const Progress& progress);

/// Of a matrix in fp32 or fp64, on the current device.
std::unique_ptr<MixedMatrix> exactTilesOf(const PatchMatrix& matrix);

double innerProductOf(const MixedMatrix& a, const MixedMatrix& b);

/// Keeps one triangle of a matrix that is exactly symmetric, and leaves any other as it is.
void halveIfSymmetric(DeviceResult& whole, const Progress& progress);

} // namespace spamm::cuda::mixed
