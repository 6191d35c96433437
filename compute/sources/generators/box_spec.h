#pragma once

#include "compute/core/index.h"

#include <array>
#include <string>
#include <string_view>

namespace spamm {

struct Element {
    std::string_view symbol;
    Index orbitals = 0;

    bool operator==(const Element&) const = default;
};

/// What a periodic cell is made of: equal molecules, which may be single atoms.
struct Material {
    std::string_view generator;
    std::string_view basis;
    std::array<Element, 3> atoms; ///< Of a molecule, as far as it has them.
    Index occupiedInCell = 0;
    bool isOrthogonal = false; ///< Its overlap is the identity.
    bool isSheet = false;
    double temperature = 0.0; ///< A kT that suits one without a gap, in hartree.

    bool operator==(const Material&) const = default;
};

/// The first of each generator has its default basis.
inline constexpr std::array materials{
    Material{.generator = "water", .basis = "xtb", .atoms = {{{"O", 4}, {"H", 1}, {"H", 1}}}, .occupiedInCell = 128},
    Material{.generator = "water", .basis = "svp", .atoms = {{{"O", 14}, {"H", 5}, {"H", 5}}}, .occupiedInCell = 40},
    Material{
        .generator = "silicon", .basis = "sp3", .atoms = {{{"Si", 4}}}, .occupiedInCell = 128, .isOrthogonal = true},
    Material{.generator = "graphene",
             .basis = "sp3",
             .atoms = {{{"C", 4}}},
             .occupiedInCell = 120,
             .isOrthogonal = true,
             .isSheet = true,
             .temperature = 0.004}};

/// A periodic box: one cell of a material, repeated along each axis.
struct BoxSpec {
    enum class Matrix { Fock, Overlap };

    std::array<Index, 3> cells{1, 1, 1};
    Matrix matrix = Matrix::Fock;
    Material material = materials.front();

    Index cellCount() const { return cells[0] * cells[1] * cells[2]; }
    Index occupied() const { return cellCount() * material.occupiedInCell; }
    BoxSpec with(Matrix other) const { return {cells, other, material}; }

    /// The cube with this side, or for a sheet the square.
    BoxSpec equilateral(Index side) const { return {{side, side, material.isSheet ? 1 : side}, matrix, material}; }
    bool isEquilateral() const { return *this == equilateral(cells[0]); }

    bool operator==(const BoxSpec&) const = default;
};

/// Whether the text starts with the generator of a material and a colon.
bool isBoxSpec(std::string_view text);

/// Reads, for example, `water:cells=6,basis=svp,matrix=overlap` or `silicon:cells=64x1x1`. Throws InputError.
BoxSpec parseBoxSpec(std::string_view text);

/// Takes one number for a cube or a square sheet, or three. Throws InputError.
void setCells(BoxSpec& spec, std::string_view text);

/// Such as "6" for a cube, or "64x1x1".
std::string cellsText(const BoxSpec& spec);
std::string toText(const BoxSpec& spec);

} // namespace spamm
