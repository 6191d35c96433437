#pragma once

#include "compute/cpu/kernels.h"
#include "compute/cpu/tile_matrix.h"

#include <array>

namespace spamm::cpu {

/// The tiles of one tile row of A, or tile column of B, that have a product in a chunk and patch.
struct Strip {
    std::uint32_t steps = 0; ///< A bit for each l. The array holds nothing of use for the others.
    TilesBySteps tiles{};

    /// Without a branch, since no processor can guess which tiles count.
    void addIf(bool counts, Index step, const std::byte* tile)
    {
        steps |= static_cast<std::uint32_t>(counts) << step;
        tiles[step] = tile;
    }
};

/// What a patch of C takes from one chunk of the inner dimension.
struct Chunk {
    std::array<Strip, mostPatchTiles> ofA;
    std::array<Strip, mostPatchTiles> ofB;
    NormsBySteps normsOfA{};
    std::array<std::array<double, mostSteps>, mostPatchTiles> normsOfB{}; ///< For the steps of each strip.
};

/// A matrix with the norms that decide on its products.
struct NormedTiles {
    const TileMatrix& matrix;
    const SparseGrid<double>& norms; ///< A cell for each tile of the matrix.
};

/// Fills the chunk that starts at this l, for the products that reach `floor`. Returns whether there is any.
bool findTiles(const NormedTiles& a, const NormedTiles& b, double floor, const Block& patch, Index first, Chunk& chunk);

} // namespace spamm::cpu
