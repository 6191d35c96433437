#pragma once

#include "compute/matrix/prepared_product.h"

namespace spamm {

struct Cluster {
    Index ranks = 1;
    double bytesPerSecond = 0.0;      ///< Into each rank, and at the same time out of it.
    double operationsPerSecond = 0.0; ///< Of each rank, on valid products.
};

/// Of one product on ranks. The figures are those of the busiest rank, by each.
struct Prediction {
    Index validProducts = 0;
    Index bytes = 0; ///< Sent or received, whichever is more.
    double productSeconds = 0.0;
    double exchangeSeconds = 0.0;

    /// Every rank waits for its tiles, and then for the slowest.
    double seconds() const { return productSeconds + exchangeSeconds; }
};

/// Deals the rows and counts the tiles of B that would travel, both just as spamm-mpi does.
Prediction predictOn(const Cluster& cluster, const Analysis& analysis, const Evaluation& cut, const Progress& progress);

} // namespace spamm
