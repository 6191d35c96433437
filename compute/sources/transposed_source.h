#pragma once

#include "compute/sources/matrix_source.h"

namespace spamm {

/// A sparse source is copied, and any other is read on demand. Throws MemoryError.
SourcePtr transposed(const SourcePtr& source, const Progress& progress);

} // namespace spamm
