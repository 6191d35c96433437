#pragma once

#include "compute/sources/convolution/tensor.h"
#include "compute/sources/generators/box_spec.h"
#include "compute/sources/matrix_source.h"
#include "compute/sources/structure.h"

#include <array>

namespace spamm {

/// One matrix of a material's cell. The box takes its symmetric part, so each pair may be stored once, doubled.
struct PeriodicCell {
    std::array<double, 3> sides{};
    Tensor atoms;  ///< For each molecule and atom, its position. The heaviest is first.
    Tensor shifts; ///< For each block, how many cells away its columns are along each axis. Each has its opposite.
    Tensor blocks; ///< Each has a row for every orbital of the cell, and a column for every one of the shifted cell.

    Index molecules() const { return atoms.shape.front(); }
    Index rows() const { return blocks.shape.back(); }
};

/// Molecules that are near each other in space are near each other in the matrix.
SourcePtr makePeriodicBox(const BoxSpec& spec, const PeriodicCell& cell);

/// Its atoms, in the order of its rows.
Structure structureOf(const BoxSpec& spec, const PeriodicCell& cell);

} // namespace spamm
