#pragma once

#include "compute/mpi/transport.h"

#include <memory>
#include <mpi.h>

namespace spamm::mpi {

/// On all its ranks together. It sends on a duplicate of the communicator, whose errors end the program. Throws
/// InputError unless MPI is running and the communicator is an ordinary one.
std::unique_ptr<Transport> transportOn(MPI_Comm communicator);

} // namespace spamm::mpi
