#pragma once

#include "app/cli/console.h"
#include "compute/mpi/ranks.h"

#include <iosfwd>
#include <span>
#include <string>

namespace spamm::cli {

enum class ExitStatus { Done = 0, Failed = 1, BadInput = 2 };

/// All of `spamm`, for the arguments after the program's name. Failures end as messages on the console.
/// With ranks it is spamm-mpi, and all of them call it.
ExitStatus run(std::span<const std::string> arguments, std::ostream& out, Console& console,
               const mpi::RanksPtr& ranks = nullptr);

} // namespace spamm::cli
