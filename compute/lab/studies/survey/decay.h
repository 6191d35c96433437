#pragma once

#include "compute/lab/json/json_place.h"
#include "compute/sources/matrix_source.h"
#include "compute/sources/structure.h"

namespace spamm {

/// Of the magnitudes that are not zero, at about one distance.
struct DecayPoint {
    double distance = 0.0;
    double largest = 0.0;
    double typical = 0.0; ///< The geometric mean.
};

inline void transfer(const JsonPlace& json, DecayPoint& point)
{
    transfer(json["distance"], point.distance);
    transfer(json["largest"], point.largest);
    transfer(json["typical"], point.typical);
}

/// The tile norms by their distance from the diagonal, in tiles.
std::vector<DecayPoint> decayOf(const SparseGrid<double>& norms);

/// The entries of some hundred rows of a square matrix, by the distance between their two sites.
std::vector<DecayPoint> decayOf(const MatrixSource& matrix, const Structure& structure, const Progress& progress);

/// amplitude·exp(−distance/length).
struct DecayFit {
    double amplitude = 0.0;
    double length = 0.0;
};

/// To the logarithms of the largest magnitudes, above the rounding of fp64. None unless they fall tenfold.
std::optional<DecayFit> fitOf(std::span<const DecayPoint> points);

} // namespace spamm
