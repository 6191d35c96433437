#pragma once

#include "compute/core/index.h"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spamm {

/// Along which axis an array of three dimensions lines up its matrices, and so which one a lone index counts.
enum class Stacking {
    FirstAxis, ///< As in NumPy and h5py.
    EitherEnd, ///< MATLAB takes the last, but its files from Python have the first.
};

/// The matrix within an array: all of two axes, at one index of each of the others.
struct ArraySlice {
    std::vector<Index> first;  ///< The position of its first element.
    std::vector<Index> counts; ///< Of its elements along each axis of the array.
    std::size_t rowAxis = 0;
    std::size_t colAxis = 1;

    Index rows() const { return counts[rowAxis]; }
    Index cols() const { return counts[colAxis]; }

    /// In the array.
    std::vector<Index> positionOf(Index row, Index col) const;
};

/// The subscript is NumPy's, such as [1], [0,2], [0][2] or [:,:,1], and empty for an array that is a matrix. Throws
/// InputError, which `source` opens, unless it leaves a matrix of a size that can be read.
ArraySlice sliceOf(std::string_view source, std::span<const Index> shape, std::string_view subscript,
                   Stacking stacking = Stacking::FirstAxis);

/// For what is always a matrix. Throws InputError unless the subscript is empty.
void refuseSubscript(std::string_view source, std::string_view subscript);

/// For an array of three dimensions: the end that alone leaves square matrices, or else the usual one.
std::size_t stackAxisOf(std::span<const Index> shape, Stacking stacking);

/// That of one matrix along that axis.
std::string subscriptOf(std::span<const Index> shape, Index index, Stacking stacking);

} // namespace spamm
