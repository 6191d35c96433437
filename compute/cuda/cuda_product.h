#pragma once

#include "compute/cuda/kernel_choice.h"

namespace spamm::cuda {

/// Device::multiply.
void multiplyValid(const PatchMatrix& a, const PatchMatrix& b, const ProductOptions& options,
                   const Capabilities& capabilities, Product& result, const Progress& progress);

/// Device::skippingErrors.
std::vector<double> skippingErrorsOf(const PatchMatrix& a, const PatchMatrix& b, std::span<const double> thresholds,
                                     const Capabilities& capabilities, const Progress& progress);

} // namespace spamm::cuda
