#pragma once

#include "compute/sources/generators/periodic_box.h"

namespace spamm {

/// From resources/cells.npz, which is built into the program. It has a folder GENERATOR-BASIS for each material.
/// The entries are coarse enough to add up exactly in any order, which keeps a narrow box symmetric.
PeriodicCell builtInCell(const Material& material, BoxSpec::Matrix matrix);

} // namespace spamm
