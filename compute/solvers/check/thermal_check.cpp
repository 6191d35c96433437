#include "compute/solvers/check/thermal_check.h"

#include "compute/solvers/spectrum/lanczos.h"
#include "compute/solvers/temperature/chebyshev.h"
#include "compute/solvers/temperature/occupation.h"

#include <bit>
#include <numbers>

namespace spamm {
namespace {

/// C·g(ε)·Cᵀ times the probes, for several functions g, each to within the tolerance.
std::vector<Vectors> functionsOfPencil(const ThermalClaim& claim,
                                       std::span<const std::function<double(double)>> functions, double tolerance,
                                       const Vectors& vectors)
{
    const double centre = (claim.lowerBound + claim.upperBound) / 2;
    const double radius = (claim.upperBound - claim.lowerBound) / 2;
    constexpr double spare = 1e-5;
    const double ample = degreeOfCheck(2 * radius, claim.filling.temperature, spare * tolerance);
    const auto nodes = static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(16 + ample)));
    std::vector<std::vector<double>> series;
    Index degree = 0;
    for (const auto& function : functions) {
        series.push_back(chebyshevSeries([&](double y) { return function(centre + radius * y); }, nodes));
        degree = std::max(degree, degreeFor(series.back(), tolerance));
    }

    const Pencil& pencil = claim.pencil;
    Vectors before = vectors.scaled(0.0);
    Vectors term = pencil.overOverlap(vectors);
    std::vector<Vectors> sums;
    sums.reserve(series.size());
    for (const std::vector<double>& own : series) {
        sums.push_back(term.scaled(own.front()));
    }
    for (Index order = 1; order <= degree; ++order) {
        Vectors next = pencil.overOverlap(*pencil.fock * term);
        next.add(-centre, term);
        before.add((order == 1 ? 1.0 : 2.0) / radius, next, -1.0);
        std::swap(before, term);
        for (std::size_t each = 0; each < sums.size(); ++each) {
            sums[each].add(series[each][order], term);
        }
    }
    return sums;
}

} // namespace

double degreeOfCheck(double width, double temperature, double tolerance)
{
    // The nearest poles of the Fermi function set the rate at which the terms fall.
    return -std::log(tolerance) / std::asinh(2 * std::numbers::pi * temperature / width);
}

double thermalError(const ThermalClaim& claim, double likely, const Probes& probes)
{
    const Pencil& pencil = claim.pencil;
    const Vectors& g = probes.gaussian();
    const double kT = claim.filling.temperature;
    const double largestEnergy = std::max(std::abs(claim.lowerBound), std::abs(claim.upperBound));
    const auto occupation = [&](double energy) { return fermi((energy - claim.potential) / kT); };
    std::vector<std::function<double(double)>> functions{
        occupation, [&](double energy) { return occupation(energy) * (1.0 - occupation(energy)); }};
    double leastNorm = claim.density.figures.norm;
    if (claim.energyDensity) {
        functions.emplace_back([&](double energy) { return occupation(energy) * energy / largestEnergy; });
        leastNorm = std::min(leastNorm, claim.energyDensity->figures.norm / largestEnergy);
    }
    const double normOfInverse = pencil.overOverlap(g).normBound();
    const double tolerance = std::max(std::min(likely / 15 * leastNorm / normOfInverse, 1e-3), 1e-16);

    // A count is far less noisy in the orthonormal basis, so the first half of the probes measures there.
    const bool isHalved = pencil.overlap != nullptr && !claim.filling.potential;
    const Columns ofMatrices = isHalved ? Columns::SecondHalf : Columns::All;
    Vectors given = isHalved ? pencil.timesOverlap(pencil.timesFactor(g)) : g.copy();
    given.add({0.0, 1.0}, g, {1.0, 0.0});
    std::vector<Vectors> exact = functionsOfPencil(claim, functions, tolerance, given);

    Vectors& miss = exact[0];
    miss.addProduct(1.0, *claim.density.matrix, given, -1.0);
    const double ofSeries = tolerance * normOfInverse;
    double ofPotential = 0.0;
    if (!claim.filling.potential) {
        // The exact count at this potential is that of D less that of its error.
        const auto traceOf = [&](const Vectors& product) {
            return isHalved ? 2 * given.dots(product).first : g.dot(product);
        };
        const double size = pencil.timesTransposedFactor(pencil.timesOverlap(miss))
                                .normBound(isHalved ? Columns::FirstHalf : Columns::All);
        const double noise = Vectors::sureEnough * std::sqrt((isHalved ? 4.0 : 2.0) / DeviceVectors::count) * size;
        const double miscount = std::abs(claim.trace - claim.filling.occupied - traceOf(miss)) + noise;
        // All occupations move one way with the potential, in proportion to f·(1 − f) while the way is short.
        const Vectors& slope = exact[1];
        const double leastSlope = traceOf(slope) / (isHalved ? 8 : 4);
        const double largestOfInverse =
            pencil.overlap ? largestEigenvalueBound([&](const Vectors& v) { return pencil.overOverlap(v); }, probes)
                           : 1.0;
        const bool isShort = miscount < leastSlope / 2 && leastSlope > tolerance * static_cast<double>(probes.rows());
        ofPotential =
            miscount * std::min(largestOfInverse, isShort ? slope.normBound(ofMatrices) / leastSlope : INFINITY);
    }
    double error = relativeBound(miss.normBound(ofMatrices) + ofSeries + ofPotential, claim.density);
    if (claim.energyDensity) {
        exact[2].addProduct(1.0, *claim.energyDensity->matrix, given, -largestEnergy);
        const double nearPotential = std::min(std::abs(claim.potential) + 5 * kT, largestEnergy);
        error = std::max(error, relativeBound(exact[2].normBound(ofMatrices) + ofSeries * largestEnergy +
                                                  ofPotential * nearPotential,
                                              *claim.energyDensity));
    }
    return error;
}

} // namespace spamm
