#pragma once

#include "compute/mpi/spread_matrix.h"

namespace spamm::mpi {

/// Spreads the tile rows of square matrices in fp32 or fp64 over the ranks, each of which has a device of its own.
/// Every rank makes the same calls, one thread at a time and within Ranks::call(), and gets the same figures. A source
/// that is loaded is the rank's share, with any rows.
class SpreadDevice final : public Device {
public:
    /// Without `balances`, every rank keeps an equal number of rows.
    SpreadDevice(RanksPtr ranks, DevicePtr local, bool balances = true);

    /// Null for another device.
    static const SpreadDevice* of(const Device& device) { return dynamic_cast<const SpreadDevice*>(&device); }

    Ranks& ranks() const { return *m_crew->ranks; }
    const RowBands& bandsFor(Index rows) const { return *m_crew->bands.at(rows); }

    /// Deals the rows anew if that evens out these loads, of which the ranks give one for each tile row in turn.
    void balance(Index rows, std::span<const double> ownLoads) const;

    /// Moves a matrix to the present bands, as its next use would.
    static void settle(const DeviceMatrix& matrix) { SpreadMatrix::inPlace(matrix); }

    /// This rank's rows of the map of A, with only the columns that have a tile, and those rows of the map of B.
    NormMaps mapsOfBand(const DeviceMatrix& a, const DeviceMatrix& b) const;

    /// Holds a product against that of A and B in fp64 at this threshold, which is formed a few rows at a time.
    ErrorSums compareWithExact(const DeviceMatrix& approx, const DeviceMatrix& a, const DeviceMatrix& b,
                               double threshold, const Progress& progress) const;

    /// Of this rank, since the last time that it was asked.
    Index takeValidProducts() const { return std::exchange(m_validProducts, 0); }

    BackendChoice kind() const override { return m_crew->local->kind(); }
    std::optional<int> gpu() const override { return m_crew->local->gpu(); }
    std::string name() const override { return m_name; }
    Storage storage(TileSize tile) const override;
    Index roomForResults(TileSize tile) const override;
    MemoryTally& memory() const override { return m_crew->local->memory(); }
    std::vector<Precision> mixedArithmetics(TileSize tile) const override
    {
        return m_crew->local->mixedArithmetics(tile);
    }

    NormMap normMap(const MatrixSource& source, TileSize tile, Precision precision,
                    const Progress& progress) const override;
    std::unique_ptr<DeviceMatrix> load(const MatrixSource& source, const NormMap& map, TileSize tile,
                                       Precision precision, const Progress& progress) const override;
    DeviceResult loadWhole(const MatrixSource& source, TileSize tile, Precision precision,
                           const std::function<void(const NormMap&)>& check, const Progress& progress) const override;

    void multiply(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options, DeviceResult& result,
                  const Progress& progress) const override;
    void combine(const Combination& combination, DeviceResult& result, const Progress& progress) const override;
    void multiplyAdd(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options,
                     Combination combination, DeviceResult& work, DeviceResult& result,
                     const Progress& progress) const override;
    double innerProduct(const DeviceMatrix& a, const DeviceMatrix& b, const Progress& progress) const override;
    std::unique_ptr<DeviceVectors> vectors(Index rows) const override;

    bool computesPanels() const override { return false; }
    bool hasEigensolver() const override { return false; }
    Eigenvectors diagonalise(const DeviceMatrix& matrix, const DeviceMatrix* metric) const override;
    Rates rates() const override { return m_crew->local->rates(); }

    /// Those of this rank's own device.
    const Instruments& instruments() const override { return m_crew->local->instruments(); }

private:
    /// Runs a step that leaves the figures of this rank's band in the result, and makes them those of the whole.
    /// Returns the valid products of each rank.
    std::vector<Index> compute(DeviceResult& result, const std::function<void()>& work) const;

    SourcePtr ownRowsOf(const MatrixSource& source, TileSize tile, const Progress& progress) const;
    void learnFrom(const DeviceResult& product, std::span<const Index> validProducts) const;

    std::shared_ptr<Crew> m_crew;
    std::string m_name;
    bool m_balances;
    mutable Index m_validProducts = 0;
    mutable std::vector<double> m_loads; ///< The valid products of each rank, since the rows were last dealt.
};

} // namespace spamm::mpi
