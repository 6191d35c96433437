#include "spamm/spamm_mpi.h"

#include "compute/api/mpi/entry.h"
#include "compute/api/mpi/mpi_transport.h"

spamm::Solver spamm::v1::solverOn(MPI_Comm communicator, const std::vector<std::int64_t>& rows,
                                  const std::optional<Matrix>& overlap, const Options& options)
{
    return solverOnRanks([&] { return mpi::transportOn(communicator); }, rows, overlap, options);
}

// NOLINTBEGIN(readability-identifier-naming): the names are those of the C header

spamm_status spamm_solver_create_mpi(MPI_Comm communicator, int64_t count, const int64_t* rows, int base,
                                     const spamm_matrix* overlap, const spamm_options* options, spamm_solver** solver)
{
    return spamm::createSolverOnRanks([&] { return spamm::mpi::transportOn(communicator); }, count, rows, base, overlap,
                                      options, solver);
}

spamm_status spamm_solver_create_mpi_f(MPI_Fint communicator, int64_t count, const int64_t* rows, int base,
                                       const spamm_matrix* overlap, const spamm_options* options, spamm_solver** solver)
{
    int isRunning = 0;
    MPI_Initialized(&isRunning);
    return spamm_solver_create_mpi(isRunning != 0 ? MPI_Comm_f2c(communicator) : MPI_COMM_NULL, count, rows, base,
                                   overlap, options, solver);
}

// NOLINTEND(readability-identifier-naming)
