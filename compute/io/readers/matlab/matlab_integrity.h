#pragma once

#include "compute/io/readers/reader.h"

// matio verifies neither the length of a variable nor its checksum, and gives wrong numbers for a damaged file.
// These consume the input's stream, and throw InputError unless every variable is whole.
namespace spamm {

void requireWholeMatlab4(const Input& input);

/// Versions 6 and 7 have this layout too.
void requireWholeMatlab5(const Input& input);

} // namespace spamm
