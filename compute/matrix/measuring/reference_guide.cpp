#include "compute/matrix/measuring/reference_guide.h"

#include "compute/core/norm.h"
#include "compute/sources/tile_pattern.h"

#include <algorithm>

namespace spamm {
namespace {

ReferenceGuide guideFrom(const NormMaps& maps)
{
    return {maps, largestProductOf(maps.a->norms, maps.b->norms) * negligibleShare};
}

/// Whether a tile of this norm, which the maps may lack, could have a product that counts.
bool matters(double missingNorm, const ReferenceGuide& guide)
{
    const double largest = std::max(guide.maps.a->norms.largest(), guide.maps.b->norms.largest());
    return missingNorm * (largest + missingNorm) > guide.threshold;
}

/// Tiles that are too small for any norm get the smallest one.
NormMap withEveryOccupiedTile(const NormMap& map, const MatrixSource& source, TileSize tile)
{
    SparseGrid<double> norms = occupiedMap(source, tile, Precision::Fp64, smallestTileNorm);
    norms.forEachRow([&](Index row) {
        for (Index at = 0; at < norms.row(row).size(); ++at) {
            norms.valuesOf(row)[at] = std::max(smallestTileNorm, map.norms(row, norms.row(row).cols[at]));
        }
    });
    return map.with(std::move(norms));
}

template <typename MapOf>
NormMaps eachOf(const Problem& problem, const NormMaps& given, const MapOf& mapOf)
{
    const auto a = std::make_shared<const NormMap>(mapOf(*problem.a, *given.a));
    return {a, problem.b == problem.a ? a : std::make_shared<const NormMap>(mapOf(*problem.b, *given.b))};
}

} // namespace

double largestProductOf(const SparseGrid<double>& a, const SparseGrid<double>& b)
{
    std::vector<double> largestOfB(b.rows());
    b.forEachRow([&](Index l) { largestOfB[l] = b.row(l).size() == 0 ? 0.0 : std::ranges::max(b.row(l).values); });
    double largest = 0.0;
    for (Index cell = 0; cell < a.count(); ++cell) {
        largest = std::max(largest, a.values()[cell] * largestOfB[a.columns()[cell]]);
    }
    return largest;
}

ReferenceGuide referenceGuideOf(const Analysis& analysis, const Progress& progress)
{
    const Problem& problem = analysis.problem();
    ReferenceGuide guide = guideFrom(analysis.maps());
    if (!isWide(problem.precision)) {
        const double flushedNorm = static_cast<double>(edgeOf(problem.tile)) * smallestSurvivor(problem.precision);
        if (guide.maps.a->flushedEntries + guide.maps.b->flushedEntries == 0 || !matters(flushedNorm, guide)) {
            return guide;
        }
        guide = guideFrom(eachOf(problem, guide.maps, [&](const MatrixSource& source, const NormMap& rounded) {
            return rounded.flushedEntries == 0
                       ? rounded
                       : analysis.device().normMap(source, problem.tile, Precision::Fp64, progress);
        }));
    }
    if (!matters(smallestTileNorm, guide)) {
        return guide;
    }
    return guideFrom(eachOf(problem, guide.maps, [&](const MatrixSource& source, const NormMap& map) {
        return withEveryOccupiedTile(map, source, problem.tile);
    }));
}

} // namespace spamm
