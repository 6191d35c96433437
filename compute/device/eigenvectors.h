#pragma once

#include "compute/device/device_matrix.h"

#include <array>
#include <vector>

namespace spamm {

/// All solutions of A·c = λ·B·c, by a dense library.
struct Eigenvectors {
    std::vector<double> values; ///< Ascending.
    DeviceResult rows;          ///< Each is a c with cᵀ·B·c = 1. They are in fp64, with the tiles of A.
    double seconds = 0.0;       ///< Of the library alone.
};

/// What a device takes for the work of an iteration and for its eigensolver, in seconds. They need be right only to
/// within a factor of two, and beside each other.
struct Rates {
    double ofStep = 0.0;                   ///< However small it is.
    double ofTileProduct = 0.0;            ///< With tiles of 32, in the precision that an iteration usually takes.
    std::array<double, 3> ofEigensolver{}; ///< The factors of n, n² and n³.
};

} // namespace spamm
