#pragma once

#include "compute/core/progress.h"
#include "compute/sources/structure.h"

#include <string_view>

namespace spamm {

struct OpenedStructure {
    Structure structure;
    std::vector<std::string> notes = {}; ///< What the user should know of how it was read.
};

/// Whether it is a generator with atoms or points of its own.
bool bringsStructure(std::string_view specOrPath);

/// Whether the name of the file says that it holds atoms.
bool isXyzPath(std::string_view path);

/// That of such a generator, of an XYZ or extended XYZ file, or of a table of points in any format of a matrix, for a
/// matrix with so many rows. Throws InputError, naming the file, line and cause.
OpenedStructure openStructure(std::string_view specOrPath, Index rows, const Progress& progress);

} // namespace spamm
