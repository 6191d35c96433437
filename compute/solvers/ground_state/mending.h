#pragma once

#include "compute/solvers/check/step_filter.h"
#include "compute/solvers/stepper.h"

namespace spamm {

/// The projector of an attempt that has occupied the right orbitals, but not closely enough.
struct NearMiss {
    DeviceResult x;
    Bands bands; ///< As its check has bounded them.
    double excess = 1.0;

    /// The steps of mended() go with the root of the width over the gap, and those of SP2 with its logarithm.
    bool isWorthMending() const;
};

/// The weights of the steps whose errors are divided by the gap, and of the others.
struct MendingWeights {
    double early = 1.0;
    double late = 1.0;
};

/// Takes the errors of first order out of X. That needs two full products; the others have an error as a factor, and
/// skip nearly all. The eigenvalues of H stand for the energies by `scale`. It is let go of at the start.
DeviceResult mended(Stepper& stepper, NearMiss miss, std::shared_ptr<const DeviceMatrix> h, const EnergyScale& scale,
                    MendingWeights weights);

} // namespace spamm
