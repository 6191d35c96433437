#pragma once

#include "compute/sources/generators/water_box.h"

namespace spamm {

/// From resources/water32-cell.npz, which is built into the program.
WaterCell builtInWaterCell(WaterSpec::Matrix matrix);

} // namespace spamm
