#pragma once

#include "compute/core/grid.h"

#include <optional>

namespace spamm {

/// One tile of the computed C̃ held against the exact C.
struct TileError {
    double squaredError = 0.0;
    double absoluteError = 0.0; ///< The sum of |C̃ − C|.
    double largestError = 0.0;
    double squaredExact = 0.0;
    double squaredApprox = 0.0;
};

using TileErrors = Grid<TileError>;

struct MeasuredError {
    double frobenius = 0.0;
    std::optional<double> relative; ///< 0 for 0/0, and none for x/0.
    double max = 0.0;
    double sum = 0.0;
    double mean = 0.0;
    double normExact = 0.0;
    double normApprox = 0.0;
    Grid<double> perTile; ///< The Frobenius norm of the error in each tile of C.
};

} // namespace spamm
