#pragma once

#include "compute/device/device.h"
#include "compute/mpi/ranks.h"
#include "compute/mpi/row_bands.h"

#include <map>

namespace spamm::mpi {

/// What a device shares with its matrices and vectors, which may outlive it.
struct Crew {
    RanksPtr ranks;
    DevicePtr local;

    /// For the matrices of each size. Matrices and vectors move to new bands when they are next used.
    std::map<Index, std::shared_ptr<const RowBands>> bands = {};
};

} // namespace spamm::mpi
