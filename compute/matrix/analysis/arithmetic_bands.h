#pragma once

#include "compute/matrix/analysis/analysis.h"

#include <span>

namespace spamm {

/// The valid products of a mixed product that get one arithmetic: those from a norm product up to the next band's.
struct ArithmeticBand {
    Precision arithmetic = Precision::Fp64;
    double from = 0.0;
    Index products = 0;

    std::int32_t bits() const { return static_cast<std::int32_t>(8 * inputBytes(arithmetic)); }
};

/// From the coarsest, which starts at the threshold, to fp64. `arithmetics` are Device::mixedArithmetics().
std::vector<ArithmeticBand> arithmeticBands(const ProductCounts& products, std::span<const Precision> arithmetics,
                                            double threshold);

/// For each tile of C, the bits of the widest arithmetic among its products. `workload` is that of all the bands.
SparseGrid<std::int32_t> widestArithmetics(const Analysis& analysis, std::span<const ArithmeticBand> bands,
                                           SparseGrid<std::int32_t> workload, const Progress& progress);

} // namespace spamm
