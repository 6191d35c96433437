#pragma once

#include "compute/io/numpy/array_slice.h"
#include "compute/sources/matrix_source.h"

#include <string>
#include <vector>

// What the readers of MATLAB's and Octave's files share.
namespace spamm {

/// Throws InputError unless the value is finite. The row and the column count from 0, and its message from 1.
void requireFiniteElement(double value, Index row, Index col, const std::string& source);

/// From the slice's values, column by column. Throws InputError unless they are finite.
SourcePtr matrixOfColumns(const ArraySlice& slice, std::vector<double> values, const std::string& source);

} // namespace spamm
