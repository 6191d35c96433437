#pragma once

#include "compute/sources/convolution/tensor.h"
#include "compute/sources/matrix_source.h"

#include <array>
#include <string_view>

namespace spamm {

/// A periodic box of liquid water: one cell of molecules, repeated along each axis.
struct WaterSpec {
    static constexpr std::string_view prefix = "water:";
    static constexpr Index moleculesInCell = 32;
    static constexpr Index orbitalsOfMolecule = 6;
    static constexpr Index occupiedOfMolecule = 4;

    enum class Matrix { Fock, Overlap };

    std::array<Index, 3> cells{1, 1, 1};
    Matrix matrix = Matrix::Fock;

    Index molecules() const { return cells[0] * cells[1] * cells[2] * moleculesInCell; }
    Index occupied() const { return molecules() * occupiedOfMolecule; }

    bool operator==(const WaterSpec&) const = default;
};

/// Reads, for example, `water:cells=6,matrix=overlap` or `water:cells=64x1x1`. Throws InputError.
WaterSpec parseWaterSpec(std::string_view text);

/// Such as "6" for a cube, or "64x1x1".
std::string cellsText(const WaterSpec& spec);
std::string toText(const WaterSpec& spec);

/// One matrix of the cell.
struct WaterCell {
    double side = 0.0;
    Tensor atoms;  ///< For each molecule and atom, its position. The oxygen is first.
    Tensor shifts; ///< For each block, how many cells away its columns are along each axis: −1, 0 or 1.
    Tensor blocks; ///< Each has a row for every orbital of the cell, and a column for every one of the shifted cell.
};

/// Molecules that are near each other in space are near each other in the matrix.
SourcePtr makeWaterBox(const WaterSpec& spec, const WaterCell& cell);

} // namespace spamm
