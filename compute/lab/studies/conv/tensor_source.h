#pragma once

#include "compute/core/progress.h"
#include "compute/sources/convolution/im2col_source.h"

#include <string>
#include <string_view>

namespace spamm {

struct NamedTensor {
    std::string name; ///< The file or generator that it came from.
    TensorPtr tensor;
};

/// Whether the text starts with `random:` or `relu:`, and so does not name a file.
bool isTensorSpec(std::string_view text);

/// Reads a 4-D .npy file, or generates a tensor such as `random:256x128x3x3,decay=0.97,seed=1`. `random` entries are
/// uniform from −1 to 1, `relu` sets the negative ones to zero, and `decay` scales channel c by decay^c.
/// Throws InputError.
NamedTensor openTensor(std::string_view specOrPath, const Progress& progress);

} // namespace spamm
