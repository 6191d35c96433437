#pragma once

#include "compute/core/sparse_grid.h"
#include "compute/cpu/host_matrix.h"
#include "compute/device/tile_table.h"

#include <vector>

namespace spamm::cpu {

/// Block CSR. Each cell of the norm map has a tile: a row-major array of its own, padded with zeros, whose entries take
/// the bytes of the precision's inputs. A product keeps tiles that are too small to have a norm, with a norm of zero.
class TileMatrix final : public DeviceMatrix {
public:
    /// `tiles` point into `storage`, one for each cell of `norms`.
    TileMatrix(const MatrixLayout& layout, SparseGrid<double> norms, double largestEntry, HostBuffer storage,
               std::vector<const std::byte*> tiles);

    /// Reads them where they lie.
    explicit TileMatrix(TileTable tiles);

    /// Throws std::bad_cast for the matrix of another device.
    static const TileMatrix& from(const DeviceMatrix& matrix) { return dynamic_cast<const TileMatrix&>(matrix); }

    static Index tileBytes(const MatrixLayout& layout)
    {
        return edgeOf(layout.tile) * edgeOf(layout.tile) * inputBytes(layout.precision);
    }

    /// With its cell of the map, and its address.
    static Index bytesPerTile(const MatrixLayout& layout)
    {
        return tileBytes(layout) + Index{sizeof(double) + sizeof(std::int32_t) + sizeof(std::byte*)};
    }

    MatrixLayout layout() const override { return m_layout; }
    SparseGrid<double> fetchNorms() const override;
    void read(const Block& block, double* out, Index stride) const override { readAsType(block, out, stride); }
    SparseGrid<double> nonzeros(double least, const Progress& progress) const override;
    void readInto(SparseGrid<double>& grid, std::span<const std::int32_t> placeOf,
                  const Progress& progress) const override;
    std::vector<Index> countsIn(const MagnitudeBins& bins) const override;
    bool storesOneTriangle() const override { return false; }
    double trace() const override;

    Index edge() const { return edgeOf(m_layout.tile); }
    const SparseGrid<double>& norms() const { return m_norms; }

    /// No entry is larger in magnitude. For a part of a matrix, it is that of the whole.
    double largestEntry() const { return m_largestEntry; }

    TileTable tiles() const { return {m_layout, m_norms, m_tiles, nullptr}; }
    const std::byte* tile(Index cell) const { return m_tiles[cell]; }

    /// For a matrix in fp32 or fp64, whose type Real is.
    template <typename Real>
    const Real* entriesAs(Index cell) const
    {
        return reinterpret_cast<const Real*>(m_tiles[cell]);
    }

    /// The entries of a tile, where Real is the type of the precision's sums. Those of 16 bits are widened into
    /// `scratch`, which has room for a tile.
    template <typename Real>
    const Real* entries(const std::byte* tile, Real* scratch) const
    {
        if constexpr (std::is_same_v<Real, float>) {
            if (m_layout.precision == Precision::Fp16 || m_layout.precision == Precision::Bf16) {
                widen(tile, scratch);
                return scratch;
            }
        }
        return reinterpret_cast<const Real*>(tile);
    }

    /// As read(). Out is double, or the type of the precision's sums.
    template <typename Out>
    void readAsType(const Block& block, Out* out, Index stride) const;

    /// For the next result. This matrix is good for nothing afterwards.
    HostBuffer intoStorage() && { return std::move(m_storage); }

private:
    void widen(const std::byte* tile, float* out) const;

    template <typename Real, typename Out>
    void readAs(const Block& block, Out* out, Index stride) const;

    MatrixLayout m_layout;
    SparseGrid<double> m_norms;
    double m_largestEntry;
    HostBuffer m_storage;
    std::vector<const std::byte*> m_tiles;
    std::shared_ptr<const void> m_owner; ///< Of tiles that lie elsewhere.
};

/// The number, among all cells of the map, of the first one of a line.
inline Index firstCellOf(const SparseLine<double>& line, const SparseGrid<double>& map)
{
    return line.values.data() - map.values().data();
}

/// The entries of a tile that are not padding.
inline Block insideOf(const MatrixLayout& layout, Index i, Index j)
{
    const Index edge = edgeOf(layout.tile);
    return {i * edge, j * edge, std::min(edge, layout.rows - i * edge), std::min(edge, layout.cols - j * edge)};
}

/// The tiles that hold any of these rows or columns.
inline Interval tilesOver(const Interval& elements, TileSize tile)
{
    const Index first = elements.first / edgeOf(tile);
    return {first, elements.count > 0 ? tilesAlong(elements.end(), tile) - first : 0};
}

} // namespace spamm::cpu
