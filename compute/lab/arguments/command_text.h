#pragma once

#include "compute/lab/request.h"

namespace spamm {

/// The arguments with which `spamm` runs the request.
std::vector<std::string> argumentsOf(const Request& request);

/// The whole command, quoted for a POSIX shell.
std::string commandOf(const Request& request);

} // namespace spamm
