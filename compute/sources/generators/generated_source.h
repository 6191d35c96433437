#pragma once

#include "compute/sources/generators/generator_formula.h"
#include "compute/sources/generators/generator_spec.h"
#include "compute/sources/matrix_source.h"

#include <array>
#include <span>
#include <vector>

namespace spamm {

class GeneratedSource final : public MatrixSource {
public:
    /// Throws InputError if a parameter is out of range or an entry is not finite.
    explicit GeneratedSource(const GeneratorSpec& spec);

    void read(const Block& block, double* out, Index stride) const override;
    std::vector<Interval> occupiedTiles(Index tileRow, TileSize tile, Precision precision) const override;
    Index entriesLeftOut(TileSize tile, Precision precision) const override;
    bool isFormula() const override { return true; }

    /// An entry is scatter().apply(profile()[|row − col|], …), so a GPU can evaluate the same bits.
    std::span<const double> profile() const { return m_profile; }
    const Scatter& scatter() const { return m_scatter; }

private:
    Index nonzerosIn(Index row, Index firstCol, Index endCol) const;

    std::vector<double> m_profile;
    Index m_bandwidth = 0; ///< Entries at this distance from the diagonal, and beyond, are zero.
    std::array<Index, entryPrecisions.size()> m_roundedBandwidths{}; ///< Likewise, once rounded to each precision.
    Scatter m_scatter;
};

} // namespace spamm
