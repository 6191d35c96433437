#pragma once

#include "compute/core/index.h"

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace spamm {

using Position = std::array<double, 3>;

/// The box of a structure.
struct Lattice {
    std::array<Position, 3> vectors{};
    std::array<bool, 3> isPeriodic{true, true, true};

    double volume() const;
};

/// Where the rows of a matrix lie in space. A site is an atom or a point, and owns consecutive rows in the given order.
struct Structure {
    std::vector<Position> positions;       ///< Of atoms in Å.
    std::vector<Index> firstRows{0};       ///< Of each site, and last the number of all rows.
    std::vector<std::string> species = {}; ///< Of each atom. Points have none.
    std::optional<Lattice> lattice = std::nullopt;

    Index sites() const { return std::ssize(positions); }
    Index rows() const { return firstRows.back(); }
    bool hasAtoms() const { return !species.empty(); }
    bool isPeriodic() const;

    Interval rowsOf(Index site) const { return {firstRows[site], firstRows[site + 1] - firstRows[site]}; }
    Index siteOf(Index row) const;

    /// Such as "O 12" or "point 12", counted from 0.
    std::string nameOf(Index site) const;

    /// To the nearest periodic image.
    double distance(Index from, Index to) const;

    void add(const Position& position, Index rows);
};

} // namespace spamm
