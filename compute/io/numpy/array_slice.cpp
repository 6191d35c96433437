#include "compute/io/numpy/array_slice.h"

#include "compute/core/errors.h"
#include "compute/io/read_limits.h"
#include "compute/io/text/number_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

namespace spamm {
namespace {

/// None stands for a whole axis.
using Indices = std::vector<std::optional<Index>>;

Indices indicesIn(std::string_view subscript, std::string_view source)
{
    Indices indices;
    for (std::string_view rest = subscript; !rest.empty();) {
        const std::size_t end = rest.find(']');
        bool isSound = rest.starts_with('[') && end != std::string_view::npos;
        // A second bracket would count the axes that the first has left.
        isSound = isSound && std::ranges::count(indices, std::optional<Index>()) == 0;
        for (const std::string_view part : partsOf(rest.substr(1, end - 1), ',')) {
            isSound = isSound && (indices.emplace_back(parseCount(trimmed(part))) || trimmed(part) == ":");
        }
        if (!isSound) {
            throw InputError(fmt::format("{}: {} is no subscript; give indices from 0 and colons, as in [1] or [:,:,1]",
                                         source, excerpt(subscript)));
        }
        rest.remove_prefix(end + 1);
    }
    return indices;
}

/// The one end of three axes whose index leaves square matrices.
std::optional<std::size_t> endLeavingSquares(std::span<const Index> shape)
{
    if ((shape[0] == shape[1]) == (shape[1] == shape[2])) {
        return std::nullopt;
    }
    return shape[0] == shape[1] ? 2 : 0;
}

Indices forEachAxis(Indices given, std::span<const Index> shape, Stacking stacking, std::string_view source)
{
    if (stacking == Stacking::EitherEnd && shape.size() > 2 && !given.empty() && given.size() < shape.size()) {
        const std::optional<std::size_t> end = shape.size() == 3 ? endLeavingSquares(shape) : std::nullopt;
        if (!end) {
            throw InputError(fmt::format("{}: the array is {}, and MATLAB and NumPy line up matrices at opposite ends; "
                                         "give every axis, as in [:,:,1] or [1,:,:]",
                                         source, fmt::join(shape, "×")));
        }
        given.insert(given.begin(), given.size() == 1 ? *end : 0, std::nullopt);
    }
    given.resize(std::max(given.size(), shape.size()));
    return given;
}

[[noreturn]] void failNoMatrix(std::string_view source, std::span<const Index> shape, bool hasSubscript,
                               Stacking stacking)
{
    std::string remedy = hasSubscript && shape.size() == 2 ? "leave out the subscript" : "reshape it";
    if (shape.size() > 2) {
        const std::vector<Index> zeros(shape.size() - 2);
        remedy = fmt::format("pick one with a subscript after its name, such as [{}{}]",
                             stacking == Stacking::EitherEnd ? ":,:," : "", fmt::join(zeros, ","));
    }
    throw InputError(fmt::format("{}: the array has shape ({}), {} two dimensions; {}", source, fmt::join(shape, ", "),
                                 hasSubscript ? "so this subscript leaves no matrix of" : "but a matrix has", remedy));
}

} // namespace

std::vector<Index> ArraySlice::positionOf(Index row, Index col) const
{
    std::vector<Index> position = first;
    position[rowAxis] += row;
    position[colAxis] += col;
    return position;
}

ArraySlice sliceOf(std::string_view source, std::span<const Index> shape, std::string_view subscript, Stacking stacking)
{
    const Indices indices = forEachAxis(indicesIn(subscript, source), shape, stacking, source);
    if (indices.size() != shape.size() || std::ranges::count(indices, std::optional<Index>()) != 2) {
        failNoMatrix(source, shape, !subscript.empty(), stacking);
    }
    ArraySlice slice;
    std::vector<std::size_t> wholeAxes;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const std::optional<Index> index = indices[axis];
        if (!index) {
            wholeAxes.push_back(axis);
        } else if (*index >= shape[axis]) {
            throw InputError(fmt::format("{}: the array is {} and indices start at 0, so {} is too large", source,
                                         fmt::join(shape, "×"), *index));
        }
        slice.first.push_back(index.value_or(0));
        slice.counts.push_back(index ? 1 : shape[axis]);
    }
    slice.rowAxis = wholeAxes.front();
    slice.colAxis = wholeAxes.back();
    requireReadableShape(source, slice.rows(), slice.cols());
    return slice;
}

void refuseSubscript(std::string_view source, std::string_view subscript)
{
    if (!subscript.empty()) {
        throw InputError(fmt::format("{}: this is one matrix; leave out {}", source, excerpt(subscript)));
    }
}

std::size_t stackAxisOf(std::span<const Index> shape, Stacking stacking)
{
    return endLeavingSquares(shape).value_or(stacking == Stacking::EitherEnd ? 2 : 0);
}

std::string subscriptOf(std::span<const Index> shape, Index index, Stacking stacking)
{
    return fmt::format("[{}{}]", stackAxisOf(shape, stacking) == 2 ? ":,:," : "", index);
}

} // namespace spamm
