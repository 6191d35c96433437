#pragma once

#include "compute/core/tile_size.h"
#include "compute/cpu/input_matrix.h"
#include "compute/matrix/device.h"

#include <span>
#include <vector>

namespace spamm::cpu {

/// The rounded A and B, with their norm maps.
template <typename Real>
struct Factors {
    const InputMatrix<Real>& a;
    const InputMatrix<Real>& b;
    const Grid<double>& normsA;
    const Grid<double>& normsB;
    TileSize tile;
};

struct ProductOptions {
    double threshold = 0.0;
    bool narrowToTf32 = false;
    Epilogue epilogue;
};

/// Multiplier::multiply.
template <typename Real>
void multiplyValid(const Factors<Real>& factors, const ProductOptions& options, HostMatrix<Real>& result,
                   const Progress& progress);

/// Multiplier::skippingErrors.
template <typename Real>
std::vector<double> skippingErrorsOf(const Factors<Real>& factors, std::span<const double> thresholds,
                                     const Progress& progress);

} // namespace spamm::cpu
