#pragma once

#include "compute/mpi/spread_matrix.h"

namespace spamm::mpi {

/// Each rank holds the rows of its band. A matrix of this size must have been loaded.
std::unique_ptr<DeviceVectors> makeSpreadVectors(std::shared_ptr<Crew> crew, Index rows);

} // namespace spamm::mpi
