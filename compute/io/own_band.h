#pragma once

#include "compute/io/numpy/array_slice.h"
#include "compute/io/read_options.h"
#include "compute/sources/matrix_source.h"

#include <functional>

namespace spamm {

/// Has `read` read the part's rows of the slice. The result has the size of the whole slice.
SourcePtr readOwnBand(ArraySlice slice, const RowPart& part, const std::function<SourcePtr(const ArraySlice&)>& read,
                      const Progress& progress);

} // namespace spamm
