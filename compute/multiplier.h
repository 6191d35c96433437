#pragma once

#include "compute/core/grid.h"
#include "compute/core/progress.h"
#include "compute/measure/measured_error.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace spamm {

/// What the product does to each entry y before storing it.
struct Epilogue {
    std::optional<double> mreluBias; ///< If set, max(y, 0) + bias.
};

/// Stage 3 on a back end: owns the rounded A and B, and the last result. For one thread at a time.
/// After Cancelled it can be used again, but holds no result.
class Multiplier {
public:
    virtual ~Multiplier() = default;

    /// Computes C̃: exactly the valid products, with the same bits in every run.
    virtual void multiply(double threshold, const Epilogue& epilogue, const Progress& progress) = 0;

    /// Copies part of the last result, as MatrixSource::read does.
    virtual void readResult(const Block& block, double* out, Index stride) const = 0;

    /// Holds the last result against the fp64 product of the sources, which is formed panel by panel and passes
    /// through the same epilogue.
    virtual TileErrors compareWithExact(const Progress& progress) = 0;

    /// For each of the ascending thresholds, the Frobenius norm of the sum of the products that it skips, all for the
    /// arithmetic of one dense product. An infinite threshold skips everything, and so gives ‖A·B‖.
    virtual std::vector<double> skippingErrors(std::span<const double> thresholds, const Progress& progress) = 0;

    /// Seconds for one run of both norm maps, the scheduling and the product. Its C̃ becomes the last result.
    /// A and B are treated as two matrices even where they are one.
    virtual double timeProduct(double threshold, const Progress& progress) = 0;

    /// Seconds for one dense product by the vendor's library. Overwrites the last result.
    virtual double timeDense(const Progress& progress) = 0;

    /// How the product is computed, such as "fp16 tensor cores (wgmma), fp32 sums".
    virtual std::string arithmetic() const = 0;

    /// What timeDense() runs, such as "cuBLAS" or "OpenBLAS (Zen kernel)".
    virtual std::string denseLibrary() const = 0;
};

} // namespace spamm
