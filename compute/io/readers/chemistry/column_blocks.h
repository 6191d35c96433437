#pragma once

#include "compute/core/grid.h"
#include "compute/io/text/text_reader.h"

namespace spamm {

/// From the numbers of the first columns up to the end of the file, or to a line that starts with $.
Grid<double> readColumnBlocks(TextReader& reader);

} // namespace spamm
