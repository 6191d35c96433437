#include "compute/algorithms/band_edges.h"

namespace spamm {
namespace {

/// Keeps the occupied part of the first half, and the empty part of the second.
Vectors sidesOf(Vectors whole, const Vectors& occupied)
{
    whole.add({1.0, -1.0}, occupied, {0.0, 1.0});
    return whole;
}

} // namespace

BandEdges bandEdgesOf(const DeviceMatrix& density, const Pencil& pencil, const EdgeSearch& search,
                      const Vectors& occupied, const Probes& probes)
{
    // Energies count from the origins towards the gap. So each edge is a largest eigenvalue, and the other band lies at
    // 0.
    const auto timesBands = [&](const Vectors& vectors) {
        const Vectors given = pencil.timesFactor(vectors.copy());
        const Vectors orbitals = sidesOf(given.copy(), density * pencil.timesOverlap(given.copy()));
        const Vectors product = pencil.timesShiftedFock({search.origins.homo, search.origins.lumo}, orbitals);
        return pencil.timesTransposedFactor(
            sidesOf(product.copy(), pencil.timesOverlap(density * product)).scaled({1.0, -1.0}));
    };
    const Vectors start = sidesOf(probes.gaussian().copy(), occupied);
    const Halves lengths = start.dots(start);
    // An eigenvalue of D·S near 0.7 keeps half of its orbital's overlap.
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
        if (!(gap > search.narrowest) || std::max(homo.doubt(), lumo.doubt()) <= search.tolerance * gap ||
            lanczos.steps() >= mostSteps) {
            return edges;
        }
    }
}

} // namespace spamm
