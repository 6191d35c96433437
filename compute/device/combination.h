#pragma once

#include "compute/device/device_matrix.h"

namespace spamm {

enum class Reading {
    AsItIs,
    Transposed,
    UpperMirrored, ///< The entries on and above the diagonal stand for those below it too.
};

/// A square matrix in fp32 or fp64, times a factor.
struct Term {
    const DeviceMatrix* matrix = nullptr;
    double factor = 1.0;
    Reading reading = Reading::AsItIs;
};

/// first + second + identity·I. Each entry is summed in fp64, and rounded once.
struct Combination {
    Term first;
    Term second = {}; ///< May lack its matrix. Otherwise that has the size and the tiles of the first.
    double identity = 0.0;
    double drop = 0.0;                     ///< Tiles whose norm is below this are not kept.
    Precision precision = Precision::Fp64; ///< Of the result: fp32 or fp64.

    /// For fp64: the result is for mixed products with about this threshold, so its small tiles may be rounded as those
    /// would round them.
    std::optional<double> mixedThreshold = std::nullopt;

    /// The caller knows that the sum is, so a device may compute and keep only one triangle.
    bool isSymmetric = false;

    MatrixLayout layout() const
    {
        MatrixLayout ofResult = first.matrix->layout();
        ofResult.precision = precision;
        return ofResult;
    }
};

} // namespace spamm
