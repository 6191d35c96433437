#pragma once

#include "compute/core/index.h"

namespace spamm {

/// What one rank has done in a call.
struct RankShare {
    Index firstRow = 0; ///< In the working order, at the end of the call.
    Index rows = 0;
    Index validProducts = 0;
    double workSeconds = 0.0;
    double exchangeSeconds = 0.0; ///< With the waiting for other ranks.
    Index sentBytes = 0;
    Index receivedBytes = 0;
    Index peakBytes = 0;

    bool operator==(const RankShare&) const = default;
};

} // namespace spamm
