#pragma once

#include "compute/io/numpy/array_slice.h"
#include "compute/io/readers/reader.h"

#include <exception>
#include <functional>
#include <optional>
#include <span>

// Picks the matrix from a file of named arrays: the one that FILE:NAME or FILE:NAME[1] asks for, or else the only one.
// Scalars and vectors beside a matrix are no choice, and each slice of an array of three dimensions is one.
namespace spamm {

struct NamedArray {
    std::string name;
    std::optional<std::vector<Index>> shape = std::nullopt; ///< None where only reading it would tell.
    Stacking stacking = Stacking::FirstAxis;
    bool isReadable = true;
};

/// One that cannot even be described. It is no choice beside a matrix, and reading it gives the cause.
inline NamedArray unreadableArray(std::string name)
{
    return {.name = std::move(name), .isReadable = false};
}

/// Reads the array at a place of the list. `source` is its FILE:NAME with the subscript, which may be empty.
using ArrayReader =
    std::function<OpenedSource(std::size_t place, const std::string& source, std::string_view subscript)>;

/// Throws ChoiceNeeded if there are several and none is named, and InputError if there is none.
OpenedSource readChosen(const Input& input, std::span<const NamedArray> arrays, const ArrayReader& read);

/// The same for a file that can be walked only once, where an array must be read before the rest is known.
class OnePassChoice {
public:
    using Read = std::function<OpenedSource(const std::string& source, std::string_view subscript)>;

    explicit OnePassChoice(const Input& input) : m_input(input) {}

    /// Calls read() at once if this may turn out to be the one. A name that is taken gets a number.
    void offer(NamedArray array, const Read& read);

    OpenedSource result();

private:
    const Input& m_input;
    std::vector<NamedArray> m_arrays;
    int m_bestStanding = -1;
    OpenedSource m_read;
    std::exception_ptr m_failure; ///< It matters only if its array is the one.
};

} // namespace spamm
