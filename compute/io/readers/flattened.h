#pragma once

#include "compute/core/grid.h"
#include "compute/io/readers/reader.h"

namespace spamm {

/// The n² values that follow the size n, whose lines do not tell the rows. They may go by rows or by columns, so this
/// throws InputError unless both give one matrix.
OpenedSource readFlattened(const Input& input, Index n, std::span<const double> values, std::vector<std::string> notes);

} // namespace spamm
