#pragma once

#include "compute/mpi/shipment.h"

namespace spamm::mpi {

/// What a rank's rows of A need of one tile row of B: the tiles that make a valid product with these norms.
struct Need {
    Index tileRow = 0;
    double largest = 0.0;            ///< Of the rank's tiles in that column of A.
    double largestInOddPanels = 0.0; ///< See RowBands::dutyOf().
};

/// As RowBands::dutyOf(), for any product.
RowBands::Duty dutyIn(const ProductOptions& options, const RowBands& bands, int rank, Index tileCol);

/// Ascending, and only those of other ranks' rows.
std::vector<Need> needsOf(const RowBands& bands, int rank, const TileList& ofA);

/// Adds those of the tile row's tiles that a rank needs for such a product.
void addNeeded(const RowBands& bands, int rank, const Need& need, std::span<const PlacedTile> rowOfB,
               const ProductOptions& options, std::vector<Parcel>& parcels);

/// For each rank, those of this one's tiles of B that it needs for its inner square, and for the tiles beside that.
struct Needed {
    std::vector<std::vector<Parcel>> forInner;
    std::vector<std::vector<Parcel>> forOuter;
};

/// On all ranks together.
Needed neededByEach(Ranks& ranks, const RowBands& bands, const TileList& a, const TileList& b,
                    const ProductOptions& options);

} // namespace spamm::mpi
