#pragma once

#include "compute/io/readers/reader.h"
#include "compute/io/text/text_reader.h"

namespace spamm {

/// From the numbers of the first columns up to the end of the file, or to a line that starts with $.
SourcePtr readColumnBlocks(TextReader& reader, const std::string& name, const Input& input);

} // namespace spamm
