#include "compute/solvers/check/band_edges.h"

namespace spamm {
namespace {

/// Keeps the occupied part of the first half, and the empty part of the second.
Vectors sidesOf(const DeviceMatrix& projector, const Vectors& vectors)
{
    Vectors sides = projector * vectors;
    sides.add({0.0, 1.0}, vectors, {1.0, -1.0});
    return sides;
}

} // namespace

Vectors Sketch::timesShifted(Halves energy, const Vectors& vectors) const
{
    Vectors product = vectors.times(*hamiltonian, scale.unit);
    product.add({scale.origin - energy.first, scale.origin - energy.second}, vectors);
    return product;
}

BandEdges bandEdgesOf(const Sketch& sketch, const EdgeSearch& search, const Probes& probes)
{
    // Energies count from the origins towards the gap. So each edge is a largest eigenvalue, and the other band lies at
    // 0.
    const auto timesBands = [&](const Vectors& vectors) {
        const Vectors product =
            sketch.timesShifted({search.origins.homo, search.origins.lumo}, sidesOf(*sketch.projector, vectors));
        return sidesOf(*sketch.projector, product).scaled({1.0, -1.0});
    };
    const Vectors start = sidesOf(*sketch.projector, probes.gaussian());
    const Halves lengths = start.dots(start);
    // An eigenvalue of X near 0.7 keeps half of its orbital's overlap.
    constexpr double leastOverlap = Probes::leastOverlapOfHalf / 2;
    constexpr Index mostSteps = 100'000;

    Lanczos lanczos(timesBands, start, Lanczos::Runs::OneForEachHalf);
    for (;;) {
        lanczos.advance();
        const SpectrumEnd homo = lanczos.first().top(leastOverlap / std::max(lengths.first, leastOverlap));
        const SpectrumEnd lumo = lanczos.second().top(leastOverlap / std::max(lengths.second, leastOverlap));
        const BandEdges edges{{search.origins.homo + homo.seen, search.origins.lumo - lumo.seen},
                              {search.origins.homo + homo.bound, search.origins.lumo - lumo.bound}};
        const double gap = edges.seen.width();
        const double allowed = search.tolerance * gap - std::min(search.blur, search.tolerance * gap / 2);
        if (!(gap > search.narrowest) || std::max(homo.doubt(), lumo.doubt()) <= allowed ||
            lanczos.steps() >= mostSteps) {
            return edges;
        }
    }
}

} // namespace spamm
