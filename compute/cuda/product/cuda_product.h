#pragma once

#include "compute/cuda/product/kernel_choice.h"

#include <functional>

namespace spamm::cuda {

/// Device::multiply.
void multiplyValid(const PatchMatrix& a, const PatchMatrix& b, const ProductOptions& options,
                   const Capabilities& capabilities, DeviceResult& result, const Progress& progress);

/// What is queued on a product's stream just before and after its kernels, with no wait in between. If the product has
/// to start again with more memory, so do these.
struct Surroundings {
    std::function<void()> before = [] {};
    std::function<void()> after = [] {};
};

/// How a product takes its place in a caller's own stream of work.
struct Embedding {
    cudaStream_t stream = nullptr;
    ProductKernel kernel = ProductKernel::Plain;
    Premise premise = {};
    Surroundings surroundings = {};
    std::optional<BorrowedEntries> c = {}; ///< Gets every entry. Nothing can be dropped from it.
};

/// Waits for the product and its surroundings, but not for the dropping. The result has no figures, and can only be
/// copied out, on the same stream, or be used for the next such call.
void multiplyEmbedded(const PatchMatrix& a, const PatchMatrix& b, const ProductOptions& options,
                      const Capabilities& capabilities, const Embedding& embedding, DeviceResult& result,
                      const Progress& progress);

/// Instruments::skippingErrors.
std::vector<double> skippingErrorsOf(const PatchMatrix& a, const PatchMatrix& b, std::span<const double> thresholds,
                                     const Capabilities& capabilities, const Progress& progress);

} // namespace spamm::cuda
