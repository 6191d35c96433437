#pragma once

#include <nanobind/nanobind.h>

namespace spamm::api {

/// The solver on ranks. Its messages go through a Python object, so the module needs no MPI of its own.
void defineRanks(nanobind::module_& module);

} // namespace spamm::api
