#pragma once

#include "compute/cuda/product/kernel_choice.h"
#include "compute/device/instruments.h"

namespace spamm::cuda {

std::unique_ptr<Instruments> makeInstruments(int device, const Capabilities& capabilities);

} // namespace spamm::cuda
