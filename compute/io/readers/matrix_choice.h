#pragma once

#include "compute/io/readers/reader.h"

#include <exception>
#include <functional>
#include <optional>
#include <span>

// Picks the matrix from a file of named arrays: the one that FILE:NAME asks for, or else the only one. Scalars and
// vectors beside a matrix are no choice.
namespace spamm {

struct NamedArray {
    std::string name;
    std::optional<std::vector<Index>> shape = std::nullopt; ///< None where only reading it would tell.
};

/// Reads the array at a place of the list. `source` is its FILE:NAME.
using ArrayReader = std::function<OpenedSource(std::size_t place, const std::string& source)>;

/// Throws ChoiceNeeded if there are several and none is named, and InputError if there is none.
OpenedSource readChosen(const Input& input, std::span<const NamedArray> arrays, const ArrayReader& read);

/// The same for a file that can be walked only once, where an array must be read before the rest is known.
class OnePassChoice {
public:
    explicit OnePassChoice(const Input& input) : m_input(input) {}

    /// Calls read(source) at once if this may turn out to be the one. A name that is taken gets a number.
    void offer(NamedArray array, const std::function<OpenedSource(const std::string& source)>& read);

    OpenedSource result();

private:
    const Input& m_input;
    std::vector<NamedArray> m_arrays;
    int m_bestStanding = -1;
    OpenedSource m_read;
    std::exception_ptr m_failure; ///< It matters only if its array is the one.
};

} // namespace spamm
