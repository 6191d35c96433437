#include "compute/solvers/check/pencil.h"

#include "compute/solvers/spectrum/lanczos.h"

#include <cmath>

namespace spamm {
namespace {

/// A null matrix is the identity.
Vectors timesUnlessNull(const DeviceMatrix* matrix, const Vectors& vectors, double factor = 1.0)
{
    return matrix ? vectors.times(*matrix, factor) : vectors.copy();
}

} // namespace

FactorBounds Pencil::measureFactor(std::optional<double> leastOfOverlap, const Probes& probes) const
{
    const Operator fault = [&](const Vectors& vectors) {
        Vectors product = timesMetric(vectors);
        product.add(-1.0, vectors);
        return product;
    };
    const Operator inverse = [&](const Vectors& vectors) { return timesFactor(timesTransposedFactor(vectors)); };
    return {spectralNormBound(fault, fault(probes.gaussian()), probes),
            leastOfOverlap ? 1.0 / *leastOfOverlap : largestEigenvalueBound(inverse, probes),
            leastOfOverlap.has_value()};
}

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
    return weights ? timesUnlessNull(transposedRoot, *weights * vectors, factor)
                   : timesUnlessNull(transposedRoot, vectors, factor);
}

Vectors Pencil::overOverlap(const Vectors& vectors) const
{
    if (!overlap) {
        return vectors.copy();
    }
    Vectors solution = timesFactor(timesTransposedFactor(vectors));
    Vectors residual = vectors.copy();
    residual.addProduct(-1.0, *overlap, solution);
    Pencil rough = *this;
    if (roughRoot) {
        rough.root = roughRoot;
        rough.transposedRoot = roughTransposedRoot;
    }
    solution.add(1.0, rough.timesFactor(rough.timesTransposedFactor(residual)));
    return solution;
}

Vectors Pencil::timesShiftedFock(double energy, const Vectors& vectors) const
{
    if (energy == 0.0) {
        return *fock * vectors;
    }
    Vectors product = timesOverlap(vectors);
    product.addProduct(1.0, *fock, vectors, -energy);
    return product;
}

Vectors Pencil::timesMetric(const Vectors& vectors) const
{
    return timesTransposedFactor(timesOverlap(timesFactor(vectors)));
}

} // namespace spamm
