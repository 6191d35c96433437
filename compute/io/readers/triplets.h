#pragma once

#include "compute/core/grid.h"
#include "compute/io/readers/reader.h"

namespace spamm {

/// Whether there are three columns, of which the first two could be indices.
bool mayBeTriplets(const Grid<double>& cells);

/// Throws InputError, naming the options that settle it, if the table is likelier to be triplets than a matrix.
void refuseTriplets(const Input& input, const Grid<double>& cells);

} // namespace spamm
