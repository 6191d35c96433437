#pragma once

#include "compute/io/readers/reader.h"

namespace spamm {

/// A first line of one or two whole numbers, above a line of another length.
struct SizeLine {
    Index number = 0;
    std::vector<Index> sizes; ///< Empty if there is none.
    ReadOptions optionsBelow = {};
    std::string note = {};
};

SizeLine sizeLineOf(const Input& input);

} // namespace spamm
