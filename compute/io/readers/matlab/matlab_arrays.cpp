#include "compute/io/readers/matlab/matlab_arrays.h"

#include "compute/core/errors.h"
#include "compute/io/numpy/stored_array_source.h"

#include <fmt/format.h>

#include <cmath>

namespace spamm {

void requireFiniteElement(double value, Index row, Index col, const std::string& source)
{
    if (!std::isfinite(value)) {
        throw InputError(fmt::format("{}: element ({}, {}) is not a finite number", source, row + 1, col + 1));
    }
}

SourcePtr matrixOfColumns(const ArraySlice& slice, std::vector<double> values, const std::string& source)
{
    for (Index col = 0; col < slice.cols(); ++col) {
        for (Index row = 0; row < slice.rows(); ++row) {
            requireFiniteElement(values[col * slice.rows() + row], slice.first[slice.rowAxis] + row, col, source);
        }
    }
    return std::make_shared<StoredArraySource>(source, slice.rows(), slice.cols(), std::move(values),
                                               Symmetry::General);
}

} // namespace spamm
