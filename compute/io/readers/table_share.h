#pragma once

#include "compute/io/readers/reader.h"

namespace spamm {

/// The rows of a text table that are in a part's turns. Throws NeedsWholeFile unless its first lines show that it is a
/// plain matrix: what else a narrow or numbered table may be, only all of it can tell.
OpenedSource readTableShare(const Input& input, const ReadOptions& options);

} // namespace spamm
