#pragma once

#include "spamm/spamm_c.h"

#include <mpi.h>

/* A solver for a system whose rows are spread over the ranks of a communicator: link Spamm::mpi.
 *
 * Each rank names its rows once, in any order. Its matrices, the pattern too, then have just those rows and all
 * columns, and so have its results and its populations. A rank without rows gives NULL, or CSR arrays of 0 rows.
 *
 * All ranks make each call of the solver together, and spamm_energy_density() too. They get the same figures, or the
 * same error. A rank that has no matrix because making it failed must still take part, with NULL. MPI is called only
 * from the calling thread, and one thread at a time may use the solver and its results.
 */

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C */
#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* As spamm_solver_create(). The count indices in rows start from base, which is 0 or 1. */
spamm_status spamm_solver_create_mpi(MPI_Comm communicator, int64_t count, const int64_t* rows, int base,
                                     const spamm_matrix* overlap, const spamm_options* options, spamm_solver** solver);

/* The same for Fortran's handle of a communicator. */
spamm_status spamm_solver_create_mpi_f(MPI_Fint communicator, int64_t count, const int64_t* rows, int base,
                                       const spamm_matrix* overlap, const spamm_options* options,
                                       spamm_solver** solver);

#pragma GCC visibility pop
#ifdef __cplusplus
}
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#include "spamm/spamm.h"

namespace spamm { // NOLINT(modernize-concat-nested-namespaces): callers may use C++17
inline namespace v1 {

/// The same in C++, where the rows count from 0.
[[gnu::visibility("default")]] Solver solverOn(MPI_Comm communicator, const std::vector<std::int64_t>& rows,
                                               const std::optional<Matrix>& overlap, const Options& options);

} // namespace v1
} // namespace spamm
#endif
