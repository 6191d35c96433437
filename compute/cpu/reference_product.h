#pragma once

#include "compute/matrix/device.h"
#include "compute/matrix/problem.h"

#include <functional>

namespace spamm::cpu {

/// Copies part of a computed result, as MatrixSource::read does. Called from many threads at once.
using ResultReader = std::function<void(const Block& block, double* out, Index stride)>;

/// Holds a result against the fp64 product of the sources, which is formed panel by panel.
TileErrors compareWithReference(const Problem& problem, const Epilogue& epilogue, const ResultReader& readResult,
                                const Progress& progress);

} // namespace spamm::cpu
