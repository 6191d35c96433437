#include "compute/sources/generators/periodic_box.h"

#include "compute/sources/generators/spatial_order.h"
#include "compute/sources/tile_pattern.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace spamm {
namespace {

using Corner = std::array<Index, 3>;

/// Of one molecule of the cell with another, which may lie in a neighbouring cell.
struct Coupling {
    Index shift = 0;
    Index molecule = 0;
    std::vector<double> entries;
};

Corner shiftOf(const PeriodicCell& cell, Index number)
{
    Corner shift{};
    std::ranges::transform(std::span(cell.shifts.values).subspan(3 * number, 3), shift.begin(),
                           [](double cells) { return std::lround(cells); });
    return shift;
}

Index oppositeOf(const PeriodicCell& cell, Index number)
{
    const auto [x, y, z] = shiftOf(cell, number);
    Index opposite = 0;
    while (shiftOf(cell, opposite) != Corner{-x, -y, -z}) {
        ++opposite;
    }
    return opposite;
}

/// Each is the mean of its two directions, which makes the matrix exactly symmetric.
std::vector<Coupling> couplingsOf(const PeriodicCell& cell, Index molecule)
{
    const Index size = cell.rows();
    const Index orbitals = size / cell.molecules();
    std::vector<Coupling> couplings;
    for (Index shift = 0; shift < cell.shifts.shape.front(); ++shift) {
        const double* there = &cell.blocks.values[shift * size * size];
        const double* back = &cell.blocks.values[oppositeOf(cell, shift) * size * size];
        for (Index other = 0; other < cell.molecules(); ++other) {
            Coupling coupling{shift, other, std::vector<double>(orbitals * orbitals)};
            for (Index at = 0; at < orbitals * orbitals; ++at) {
                const Index row = molecule * orbitals + at / orbitals;
                const Index col = other * orbitals + at % orbitals;
                coupling.entries[at] = (there[row * size + col] + back[col * size + row]) / 2;
            }
            if (std::ranges::any_of(coupling.entries, [](double entry) { return entry != 0.0; })) {
                couplings.push_back(std::move(coupling));
            }
        }
    }
    return couplings;
}

Corner cornerOf(const BoxSpec& spec, Index number)
{
    const Corner& sides = spec.cells;
    return {number / sides[2] / sides[1], number / sides[2] % sides[1], number % sides[2]};
}

/// Molecules are numbered cell by cell.
Position positionOf(const BoxSpec& spec, const PeriodicCell& cell, Index molecule, Index atom)
{
    const Corner corner = cornerOf(spec, molecule / cell.molecules());
    const Index first = 3 * (cell.atoms.shape[1] * (molecule % cell.molecules()) + atom);
    const auto at = [&](int axis) {
        return static_cast<double>(corner[axis]) * cell.sides[axis] + cell.atoms.values[first + axis];
    };
    return {at(0), at(1), at(2)};
}

std::vector<Index> moleculeOrder(const BoxSpec& spec, const PeriodicCell& cell)
{
    std::vector<Position> positions(spec.cellCount() * cell.molecules());
    for (Index molecule = 0; molecule < std::ssize(positions); ++molecule) {
        positions[molecule] = positionOf(spec, cell, molecule, 0);
    }
    return spatialOrder(positions);
}

class PeriodicBox final : public MatrixSource {
public:
    PeriodicBox(const BoxSpec& spec, const PeriodicCell& cell)
        : MatrixSource(toText(spec), spec.cellCount() * cell.rows(), spec.cellCount() * cell.rows()),
          m_inCell(cell.molecules()),
          m_orbitals(cell.rows() / m_inCell),
          m_neighbours(spec.cellCount(), cell.shifts.shape.front()),
          m_order(moleculeOrder(spec, cell)),
          m_places(spec.cellCount() * m_inCell)
    {
        for (Index molecule = 0; molecule < m_inCell; ++molecule) {
            m_couplings.push_back(couplingsOf(cell, molecule));
        }
        const Corner& sides = spec.cells;
        for (Index number = 0; number < m_neighbours.rows(); ++number) {
            const Corner corner = cornerOf(spec, number);
            for (Index shift = 0; shift < m_neighbours.cols(); ++shift) {
                const Corner by = shiftOf(cell, shift);
                const auto moved = [&](int axis) {
                    return (corner[axis] + by[axis] % sides[axis] + sides[axis]) % sides[axis];
                };
                m_neighbours(number, shift) = (moved(0) * sides[1] + moved(1)) * sides[2] + moved(2);
            }
        }
        for (Index place = 0; place < std::ssize(m_order); ++place) {
            m_places[m_order[place]] = place;
        }
    }

    void read(const Block& block, double* out, Index stride) const override
    {
        for (Index row = 0; row < block.rows; ++row) {
            std::fill_n(out + row * stride, block.cols, 0.0);
        }
        forEachCoupling({block.row, block.rows}, [&](Index top, Index left, const Coupling& coupling) {
            const Index endCol = std::min(left + m_orbitals, block.col + block.cols);
            const Index endRow = std::min(top + m_orbitals, block.row + block.rows);
            for (Index col = std::max(left, block.col); col < endCol; ++col) {
                for (Index row = std::max(top, block.row); row < endRow; ++row) {
                    // In a narrow box, a molecule meets several images of another.
                    out[(row - block.row) * stride + col - block.col] +=
                        coupling.entries[(row - top) * m_orbitals + col - left];
                }
            }
        });
    }

    std::vector<Interval> occupiedTiles(Index tileRow, TileSize tile, Precision /*precision*/) const override
    {
        const Index edge = edgeOf(tile);
        std::vector<Index> tiles;
        forEachCoupling({tileRow * edge, std::min(edge, rows() - tileRow * edge)},
                        [&](Index, Index left, const Coupling&) {
                            tiles.push_back(left / edge);
                            tiles.push_back((left + m_orbitals - 1) / edge);
                        });
        return runsOfTiles(std::move(tiles));
    }

    bool isSparse() const override { return true; }

private:
    /// Of the molecules that have any of these rows, with the first row and column of each.
    template <typename Visit>
    void forEachCoupling(const Interval& rows, const Visit& visit) const
    {
        for (Index place = rows.first / m_orbitals; place * m_orbitals < rows.end(); ++place) {
            const std::span<const Index> neighbours = m_neighbours.row(m_order[place] / m_inCell);
            for (const Coupling& coupling : m_couplings[m_order[place] % m_inCell]) {
                visit(place * m_orbitals,
                      m_places[neighbours[coupling.shift] * m_inCell + coupling.molecule] * m_orbitals, coupling);
            }
        }
    }

    Index m_inCell;                                 ///< Molecules.
    Index m_orbitals;                               ///< Of each.
    std::vector<std::vector<Coupling>> m_couplings; ///< Of each molecule of the cell.
    Grid<Index> m_neighbours;                       ///< Of each cell, by shift.
    std::vector<Index> m_order;                     ///< The molecule at each place.
    std::vector<Index> m_places;
};

} // namespace

SourcePtr makePeriodicBox(const BoxSpec& spec, const PeriodicCell& cell)
{
    return std::make_shared<const PeriodicBox>(spec, cell);
}

Structure structureOf(const BoxSpec& spec, const PeriodicCell& cell)
{
    Structure structure;
    for (const Index molecule : moleculeOrder(spec, cell)) {
        for (Index atom = 0; atom < cell.atoms.shape[1]; ++atom) {
            const Element& element = spec.material.atoms.at(atom);
            structure.add(positionOf(spec, cell, molecule, atom), element.orbitals);
            structure.species.emplace_back(element.symbol);
        }
    }
    Lattice& lattice = structure.lattice.emplace();
    for (int axis = 0; axis < 3; ++axis) {
        lattice.vectors[axis][axis] = static_cast<double>(spec.cells[axis]) * cell.sides[axis];
    }
    lattice.isPeriodic[2] = !spec.material.isSheet || spec.cells[2] > 1;
    return structure;
}

} // namespace spamm
