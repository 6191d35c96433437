#pragma once

#include "compute/mpi/transport.h"
#include "spamm/spamm.h"
#include "spamm/spamm_c.h"

#include <functional>

namespace spamm {

// What libspamm exports for libspamm_mpi, and so needs no MPI itself.

using MakeTransport = std::function<std::unique_ptr<mpi::Transport>()>;

[[gnu::visibility("default")]] spamm_status
createSolverOnRanks(const MakeTransport& makeTransport, std::int64_t count, const std::int64_t* rows, int base,
                    const spamm_matrix* overlap, const spamm_options* options, spamm_solver** solver) noexcept;

[[gnu::visibility("default")]] Solver solverOnRanks(const MakeTransport& makeTransport,
                                                    const std::vector<std::int64_t>& rows,
                                                    const std::optional<Matrix>& overlap, const Options& options);

} // namespace spamm
