#pragma once

#include "compute/device/instruments.h"

namespace spamm::cpu {

const Instruments& instruments();

} // namespace spamm::cpu
