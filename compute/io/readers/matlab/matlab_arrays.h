#pragma once

#include "compute/io/array_values.h"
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

/// At most 2⁶², since a file may declare any shape.
Index elementCountOf(std::span<const Index> shape);

/// Picks a part's rows of one matrix from all the elements of an array, as they pass in Fortran's order.
class SliceValues {
public:
    /// Throws InputError unless the subscript leaves a matrix for which the host has room.
    SliceValues(std::string source, std::span<const Index> shape, std::string_view subscript, const RowPart& part);

    /// Throws InputError unless those of the matrix are finite.
    void append(std::span<const double> elements);

    SourcePtr matrix(const Progress& progress) && { return std::move(m_values).matrix(m_source, progress); }

private:
    std::string m_source;
    ArraySlice m_slice;
    ArrayValues m_values;
    std::vector<Index> m_strides;
    Index m_row = 0;
    Index m_col = 0;
    Index m_ahead = 0; ///< The elements before the next that is wanted.
};

} // namespace spamm
