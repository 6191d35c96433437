#include "compute/sources/structure.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace spamm {
namespace {

double dotOf(const Position& a, const Position& b)
{
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

Position crossOf(const Position& a, const Position& b)
{
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

} // namespace

double Lattice::volume() const
{
    return std::abs(dotOf(vectors[0], crossOf(vectors[1], vectors[2])));
}

bool Structure::isPeriodic() const
{
    return lattice && std::ranges::count(lattice->isPeriodic, true) > 0;
}

Index Structure::siteOf(Index row) const
{
    return std::ranges::upper_bound(firstRows, row) - firstRows.begin() - 1;
}

std::string Structure::nameOf(Index site) const
{
    return fmt::format("{} {}", hasAtoms() ? species[site] : "point", site);
}

double Structure::distance(Index from, Index to) const
{
    Position step{};
    std::ranges::transform(positions[to], positions[from], step.begin(), std::minus());
    for (int axis = 0; lattice && axis < 3; ++axis) {
        if (const auto& [vectors, repeats] = *lattice; repeats[axis]) {
            const Position normal = crossOf(vectors[(axis + 1) % 3], vectors[(axis + 2) % 3]);
            const double cells = std::round(dotOf(step, normal) / dotOf(vectors[axis], normal));
            std::ranges::transform(step, vectors[axis], step.begin(),
                                   [cells](double part, double side) { return part - cells * side; });
        }
    }
    return std::sqrt(dotOf(step, step));
}

void Structure::add(const Position& position, Index rows)
{
    positions.push_back(position);
    firstRows.push_back(firstRows.back() + rows);
}

} // namespace spamm
