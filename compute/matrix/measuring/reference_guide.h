#pragma once

#include "compute/matrix/analysis/analysis.h"

namespace spamm {

/// Of the largest norm product, for those that an exact product may skip. It has twice the digits of fp64, so even 2^50
/// of them stay below the rounding of the largest.
inline constexpr double negligibleShare = 0x1p-110;

/// Which tile products make up the fp64 reference: all that could change it.
struct ReferenceGuide {
    NormMaps maps;          ///< Close to the norms of the unrounded tiles, for every tile that matters.
    double threshold = 0.0; ///< So far below the largest product that fp64 cannot hold what it skips.
};

/// Takes the analysis' own maps, unless rounding has emptied tiles that matter. That costs a pass over each matrix.
ReferenceGuide referenceGuideOf(const Analysis& analysis, const Progress& progress);

/// Of the tile products of two norm maps, in one pass over each.
double largestProductOf(const SparseGrid<double>& a, const SparseGrid<double>& b);

} // namespace spamm
