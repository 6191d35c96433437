#pragma once

#include "compute/mpi/crew.h"
#include "compute/mpi/frame.h"

namespace spamm::mpi {

/// The rows of one rank, as it sees them.
struct OwnBand {
    std::shared_ptr<const RowBands> bands;
    int rank = 0;

    Interval rows() const { return bands->rowsOf(rank); }
    Interval tileRows() const { return bands->tileRowsOf(rank); }
    Numbering numbering() const { return {rows(), bands->tile()}; }

    /// The square on the diagonal.
    Frame inner() const { return {numbering(), numbering()}; }
};

/// A square matrix in fp32 or fp64, of which each rank holds a band of rows. The band's square on the diagonal is a
/// matrix of the rank's own device, which so does all that involves the diagonal. The other tiles are a list.
///
/// All ranks call trace(), countsIn() and readInto() together. The other ways of reading it give this rank's share.
class SpreadMatrix final : public DeviceMatrix {
public:
    SpreadMatrix(std::shared_ptr<Crew> crew, OwnBand band, std::unique_ptr<DeviceMatrix> inner, TileList outer);

    /// From all the tiles of the band.
    SpreadMatrix(const std::shared_ptr<Crew>& crew, const OwnBand& band, const TileList& tiles);

    /// On all ranks together, since it moves the matrix to the present bands.
    static const SpreadMatrix& inPlace(const DeviceMatrix& matrix);

    MatrixLayout layout() const override { return m_layout; }
    SparseGrid<double> fetchNorms() const override;
    void read(const Block& block, double* out, Index stride) const override;
    SparseGrid<double> nonzeros(double least, const Progress& progress) const override;
    void readInto(SparseGrid<double>& grid, std::span<const std::int32_t> placeOf,
                  const Progress& progress) const override;
    std::vector<Index> countsIn(const MagnitudeBins& bins) const override;
    bool storesOneTriangle() const override { return false; }
    double trace() const override { return m_crew->ranks->sum(m_inner->trace()); }

    const OwnBand& band() const { return m_band; }
    const DeviceMatrix& inner() const { return *m_inner; }
    const TileList& outer() const { return m_outer; }

    /// Good while the inner square lives.
    TileList tiles() const;

    /// For the next result. This matrix is good for nothing afterwards.
    std::unique_ptr<DeviceMatrix> takeInner() { return std::move(m_inner); }

    /// What a product with vectors needs of other ranks' rows, and they of this one's.
    struct Halo {
        std::unique_ptr<DeviceMatrix> outer; ///< With only the columns that have a tile.
        std::unique_ptr<DeviceVectors> vectors;
        Buffer received;
        std::vector<std::span<std::byte>> fromEach;    ///< Within that.
        std::vector<std::vector<Interval>> runsToEach; ///< Of rows, counted within the band.
        std::vector<Index> bytesToEach;
    };

    /// On all ranks together.
    Halo& halo() const;

private:
    /// The band at its place in a matrix of the whole size.
    std::unique_ptr<DeviceMatrix> share() const;

    std::shared_ptr<Crew> m_crew;
    MatrixLayout m_layout;
    mutable OwnBand m_band;
    mutable std::unique_ptr<DeviceMatrix> m_inner;
    mutable TileList m_outer;
    mutable std::optional<Halo> m_halo;
};

} // namespace spamm::mpi
