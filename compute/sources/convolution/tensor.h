#pragma once

#include "compute/core/index.h"

#include <vector>

namespace spamm {

/// An array of any number of dimensions.
struct Tensor {
    std::vector<Index> shape;
    std::vector<double> values; ///< Finite, in C order: the last index runs fastest.

    bool operator==(const Tensor&) const = default;
};

} // namespace spamm
