#include "compute/solvers/check/pencil.h"

#include <cmath>

namespace spamm {
namespace {

/// A null matrix is the identity.
Vectors timesUnlessNull(const DeviceMatrix* matrix, const Vectors& vectors, double factor = 1.0)
{
    return matrix ? vectors.times(*matrix, factor) : vectors.copy();
}

} // namespace

Vectors Pencil::timesOverlap(const Vectors& vectors) const
{
    return timesUnlessNull(overlap, vectors);
}

Vectors Pencil::timesFactor(const Vectors& vectors) const
{
    Vectors product = timesUnlessNull(root, vectors, 1.0 / std::sqrt(scale));
    return weights ? *weights * product : std::move(product);
}

Vectors Pencil::timesTransposedFactor(const Vectors& vectors) const
{
    const double factor = 1.0 / std::sqrt(scale);
    return weights ? timesUnlessNull(root, *weights * vectors, factor) : timesUnlessNull(root, vectors, factor);
}

Vectors Pencil::overOverlap(const Vectors& vectors) const
{
    Vectors half = timesTransposedFactor(vectors);
    if (!overlap) {
        return half;
    }
    half.add(-1.0, timesMetric(half), 2.0);
    return timesFactor(half);
}

Vectors Pencil::timesShiftedFock(double energy, const Vectors& vectors) const
{
    Vectors product = timesOverlap(vectors);
    product.addProduct(1.0, *fock, vectors, -energy);
    return product;
}

Vectors Pencil::timesMetric(const Vectors& vectors) const
{
    return timesTransposedFactor(timesOverlap(timesFactor(vectors)));
}

} // namespace spamm
