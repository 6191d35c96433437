#pragma once

#include "compute/core/index.h"

#include <cmath>

namespace spamm {

/// Some entries of the computed C̃, held against those of the exact C.
struct ErrorSums {
    double squaredError = 0.0;
    double absoluteError = 0.0; ///< The sum of |C̃ − C|.
    double largestError = 0.0;
    double squaredExact = 0.0;
    double squaredApprox = 0.0;

    SPAMM_HOST_DEVICE void add(const ErrorSums& other)
    {
        squaredError += other.squaredError;
        absoluteError += other.absoluteError;
        largestError = other.largestError > largestError ? other.largestError : largestError;
        squaredExact += other.squaredExact;
        squaredApprox += other.squaredApprox;
    }

    SPAMM_HOST_DEVICE void add(double approx, double exact)
    {
        const double difference = std::fabs(approx - exact);
        add({difference * difference, difference, difference, exact * exact, approx * approx});
    }
};

} // namespace spamm
