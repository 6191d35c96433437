#include "compute/solvers/check/pencil.h"

#include <cmath>

namespace spamm {
namespace {

/// A null matrix is the identity.
Vectors timesUnlessNull(const DeviceMatrix* matrix, Vectors vectors, double factor = 1.0)
{
    return matrix ? vectors.times(*matrix, factor) : std::move(vectors);
}

} // namespace

Vectors Pencil::timesOverlap(Vectors vectors) const
{
    return timesUnlessNull(overlap, std::move(vectors));
}

Vectors Pencil::timesFactor(Vectors vectors) const
{
    return timesUnlessNull(weights, timesUnlessNull(root, std::move(vectors), 1.0 / std::sqrt(scale)));
}

Vectors Pencil::timesTransposedFactor(Vectors vectors) const
{
    return timesUnlessNull(root, timesUnlessNull(weights, std::move(vectors)), 1.0 / std::sqrt(scale));
}

Vectors Pencil::overOverlap(Vectors vectors) const
{
    if (!overlap) {
        return vectors;
    }
    Vectors half = timesTransposedFactor(std::move(vectors));
    half.add(-1.0, timesMetric(half), 2.0);
    return timesFactor(std::move(half));
}

Vectors Pencil::timesShiftedFock(Halves energy, const Vectors& vectors) const
{
    Vectors product = overlap ? *overlap * vectors : vectors.copy();
    product.add(1.0, *fock * vectors, {-energy.first, -energy.second});
    return product;
}

Vectors Pencil::timesMetric(const Vectors& vectors) const
{
    return timesTransposedFactor(timesOverlap(timesFactor(vectors.copy())));
}

} // namespace spamm
