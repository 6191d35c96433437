#pragma once

#include "compute/core/progress.h"
#include "compute/core/sparse_grid.h"
#include "compute/device/magnitudes.h"
#include "compute/sources/matrix_source.h"

#include <limits>
#include <memory>
#include <optional>
#include <string>

namespace spamm {

/// Parts of a matrix start at multiples of this, which whole tiles of every size and whole patches of the GPU fill.
inline constexpr Index panelUnit = edgeOf(TileSize::T128);

struct MatrixLayout {
    Index rows = 0;
    Index cols = 0;
    TileSize tile = TileSize::T32;
    Precision precision = Precision::Fp32;

    bool operator==(const MatrixLayout&) const = default;
};

/// A tile-sparse matrix in a device's memory, with its tile norms. Only a device of the kind that made it can use it.
/// Many threads may read it at once.
class DeviceMatrix {
public:
    virtual ~DeviceMatrix() = default;

    /// A product is in fp64 if its operands were, and otherwise in fp32.
    virtual MatrixLayout layout() const = 0;

    /// A copy of the norm map, on the host.
    virtual SparseGrid<double> fetchNorms() const = 0;

    /// Whether one triangle stands for both, so that it is exactly symmetric.
    virtual bool storesOneTriangle() const = 0;

    // The rest is for matrices in fp32 or fp64.

    /// As those of MatrixSource.
    virtual void read(const Block& block, double* out, Index stride) const = 0;
    virtual SparseGrid<double> nonzeros(double least, const Progress& progress) const = 0;

    /// Gives each place (r, c) of the grid the entry (placeOf[r], placeOf[c]), or (r, c) if `placeOf` is empty.
    virtual void readInto(SparseGrid<double>& grid, std::span<const std::int32_t> placeOf,
                          const Progress& progress) const = 0;

    /// How many non-zero entries fall into each bin.
    virtual std::vector<Index> countsIn(const MagnitudeBins& bins) const = 0;

    /// Of a square matrix.
    virtual double trace() const = 0;
};

struct ProductOptions {
    double threshold = 0.0;
    double drop = 0.0; ///< Tiles of the result whose norm is below this are not kept.

    /// Computes only these rows, and leaves the others zero. They start at a multiple of panelUnit, and end at one or
    /// with the matrix. A row has the same bits however the rows are divided.
    std::optional<Interval> rows = std::nullopt;

    /// For a result that is known to be symmetric: only the tiles on and above the diagonal are certain to be computed.
    bool upperTriangle = false;

    /// By default that of the operands. Those in fp64 may be multiplied in Mixed: each valid product may then use the
    /// coarsest of Device::mixedArithmetics() whose unit roundoff, times the product of the two norms, is at most the
    /// threshold.
    std::optional<Precision> precision = std::nullopt;

    /// Lets a device add products that are not valid too, where that is quicker than skipping them. They do not count
    /// as valid, and which they are may depend on the free memory.
    bool mayAddMore = false;

    /// For timing: first computes the norms of both A and B from their entries again, even where they are one matrix.
    bool renewNorms = false;

    /// A result that needs more is refused, as one that does not fit is.
    Index mostBytes = std::numeric_limits<Index>::max();
};

struct ResultFigures {
    Index storedTiles = 0;       ///< Those that are kept, and whose norm is not zero.
    double norm = 0.0;           ///< Of the kept tiles. Not finite if an entry has overflowed.
    double dropError = 0.0;      ///< The norm of the dropped tiles.
    double seconds = 0.0;        ///< From the operands to a complete result, on the device's own clock.
    std::string arithmetic = {}; ///< Such as "fp16 tensor cores (wgmma), fp32 sums".
    Index validProducts = 0;     ///< Of an upper triangle, only those of its tiles.
    double trace = 0.0;          ///< Only of a combination.
};

/// A result. Passing it to the next product lets that reuse its memory.
struct DeviceResult {
    std::unique_ptr<DeviceMatrix> matrix;
    ResultFigures figures;
};

} // namespace spamm
