#pragma once

#include "compute/core/index.h"

#include <span>
#include <string>
#include <vector>

namespace spamm {

struct OrbitalCounts {
    std::vector<Index> ofAtoms;
    std::string note; ///< What they were taken from, unless there was no choice.
};

/// For atoms whose file does not say how many rows each has. Throws InputError unless the usual basis sets leave
/// exactly one way to deal out these rows.
OrbitalCounts orbitalCountsOf(std::span<const std::string> species, Index rows);

/// The symbol for an atomic number, a symbol in any case, or a label such as "O12".
std::string speciesFrom(std::string_view word);

} // namespace spamm
