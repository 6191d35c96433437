#pragma once

#include "compute/problem.h"

#include <string_view>

namespace spamm {

/// A, B and C as dense arrays.
Index operandBytes(const Shape& shape, Precision precision);

/// The sizes of the panels in which a back end forms the fp64 reference: m×k of A, k×n of B and m×n of C.
/// All are multiples of the largest tile, and together they take a small share of the problem's own memory.
Shape referencePanels(const Problem& problem);

Index panelBytes(const Shape& panels);

/// What this process can still allocate on the host without swapping.
Index availableHostBytes();

/// Throws MemoryError, saying what would fit, if `needed` is more than `available`. `where` is "host" or "GPU".
void requireMemory(const Problem& problem, Index needed, Index available, std::string_view where);

} // namespace spamm
