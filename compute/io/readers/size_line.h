#pragma once

#include "compute/io/readers/reader.h"
#include "compute/io/text/text_table.h"

namespace spamm {

struct SizedTable {
    std::vector<Index> sizes; ///< The one or two numbers of a size line. Empty without one.
    TextTable table;          ///< What follows it.
};

/// A size line is a first line of one or two whole numbers, above a line of another length.
SizedTable readBelowSizeLine(const Input& input);

} // namespace spamm
