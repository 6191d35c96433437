#pragma once

#include "compute/io/open_source.h"

namespace spamm {

/// A coordinate file becomes a sparse source, and an array a dense one.
OpenedSource readMatrixMarket(ByteStream& stream, const Progress& progress, const RowPart& part = {});

} // namespace spamm
