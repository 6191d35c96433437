#include "compute/io/readers/matlab/matlab_arrays.h"

#include "compute/core/errors.h"
#include "compute/io/numpy/stored_array_source.h"
#include "compute/io/read_limits.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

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

Index elementCountOf(std::span<const Index> shape)
{
    return static_cast<Index>(std::min(std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies()), 0x1p62));
}

SliceValues::SliceValues(std::string source, std::span<const Index> shape, std::string_view subscript,
                         const RowPart& part)
    : m_source(std::move(source)),
      m_slice(sliceOf(m_source, shape, subscript, Stacking::EitherEnd)),
      m_values({ArrayOrder::Lines::Columns, m_slice.rows()}, part)
{
    const Index count = m_slice.rows() * m_slice.cols();
    requireRoomToRead(m_source, static_cast<double>(ceilDiv(count, part.parts)) * ArrayValues::bytesPerEntry);
    m_values.reserve(count);
    if (elementCountOf(shape) == Index{1} << 62) {
        throw InputError(fmt::format("{}: the array declares more elements than a file can hold", m_source));
    }
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        m_strides.push_back(axis == 0 ? 1 : m_strides.back() * shape[axis - 1]);
        m_ahead += m_strides.back() * m_slice.first[axis];
    }
}

void SliceValues::append(std::span<const double> elements)
{
    const Index down = m_strides[m_slice.rowAxis];
    for (; m_ahead < std::ssize(elements) && m_col < m_slice.cols(); m_ahead += down) {
        requireFiniteElement(elements[m_ahead], m_row, m_col, m_source);
        m_values.add(elements[m_ahead]);
        if (++m_row == m_slice.rows()) {
            m_ahead += m_strides[m_slice.colAxis] - std::exchange(m_row, 0) * down;
            ++m_col;
        }
    }
    m_ahead -= std::ssize(elements);
}

} // namespace spamm
