#include "compute/sources/generators/periodic_box.h"

#include "compute/sources/tile_pattern.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace spamm {
namespace {

using Point = std::array<double, 3>;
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

struct Molecule {
    Point position;
    Index number = 0;
};

void sortAlongLongestExtent(std::span<Molecule> group)
{
    const auto along = [](int axis) { return [axis](const Molecule& molecule) { return molecule.position[axis]; }; };
    const auto extent = [&](int axis) {
        const auto [low, high] = std::ranges::minmax_element(group, {}, along(axis));
        return high->position[axis] - low->position[axis];
    };
    std::ranges::stable_sort(group, {}, along(std::ranges::max({0, 1, 2}, {}, extent)));
}

/// Halves each group across its longest extent, until all are single.
std::vector<Index> spatialOrder(std::vector<Molecule> molecules)
{
    constexpr Index mostTasks = 64;
    for (std::vector<std::span<Molecule>> groups{molecules}; !groups.empty();) {
        const Index tasks = std::min(std::ssize(groups), mostTasks);
        parallelFor(tasks, [&](Index task) {
            for (Index at = std::ssize(groups) * task / tasks; at < std::ssize(groups) * (task + 1) / tasks; ++at) {
                sortAlongLongestExtent(groups[at]);
            }
        });
        for (const std::span<Molecule> group : std::exchange(groups, {})) {
            for (const std::span<Molecule> half : {group.first(group.size() / 2), group.subspan(group.size() / 2)}) {
                if (half.size() > 1) {
                    groups.push_back(half);
                }
            }
        }
    }
    std::vector<Index> order(molecules.size());
    std::ranges::transform(molecules, order.begin(), &Molecule::number);
    return order;
}

class PeriodicBox final : public MatrixSource {
public:
    PeriodicBox(const BoxSpec& spec, const PeriodicCell& cell)
        : MatrixSource(toText(spec), spec.cellCount() * cell.rows(), spec.cellCount() * cell.rows()),
          m_inCell(cell.molecules()),
          m_orbitals(cell.rows() / m_inCell),
          m_neighbours(spec.cellCount(), cell.shifts.shape.front()),
          m_places(spec.cellCount() * m_inCell)
    {
        for (Index molecule = 0; molecule < m_inCell; ++molecule) {
            m_couplings.push_back(couplingsOf(cell, molecule));
        }
        const Corner& sides = spec.cells;
        std::vector<Molecule> molecules;
        for (Index number = 0; number < m_neighbours.rows(); ++number) {
            const Corner corner{number / sides[2] / sides[1], number / sides[2] % sides[1], number % sides[2]};
            for (Index shift = 0; shift < m_neighbours.cols(); ++shift) {
                const Corner by = shiftOf(cell, shift);
                const auto moved = [&](int axis) {
                    return (corner[axis] + by[axis] % sides[axis] + sides[axis]) % sides[axis];
                };
                m_neighbours(number, shift) = (moved(0) * sides[1] + moved(1)) * sides[2] + moved(2);
            }
            for (Index molecule = 0; molecule < m_inCell; ++molecule) {
                const auto at = [&](int axis) {
                    return static_cast<double>(corner[axis]) * cell.sides[axis] +
                           cell.atoms.values[3 * cell.atoms.shape[1] * molecule + axis];
                };
                molecules.push_back({{at(0), at(1), at(2)}, std::ssize(molecules)});
            }
        }
        m_order = spatialOrder(std::move(molecules));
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
    std::vector<Index> m_order;                     ///< The molecule at each place. They are numbered cell by cell.
    std::vector<Index> m_places;
};

} // namespace

SourcePtr makePeriodicBox(const BoxSpec& spec, const PeriodicCell& cell)
{
    return std::make_shared<const PeriodicBox>(spec, cell);
}

} // namespace spamm
