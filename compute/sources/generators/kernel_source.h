#pragma once

#include "compute/sources/generators/kernel_spec.h"
#include "compute/sources/matrix_source.h"
#include "compute/sources/structure.h"

#include <span>

namespace spamm {

/// In the order of the rows.
std::vector<Position> pointsOf(const KernelSpec& spec);

/// An entry is zero where the function has fallen below the rounding of 1 in fp64.
class KernelSource final : public MatrixSource {
public:
    KernelSource(const KernelSpec& spec, std::vector<Position> points);

    void read(const Block& block, double* out, Index stride) const override;
    std::vector<Interval> occupiedTiles(Index tileRow, TileSize tile, Precision precision) const override;

    /// With its points in another order. Unlike a view, it knows which of its tiles are zero.
    SourcePtr inOrder(std::span<const Index> permutation) const;

private:
    struct Bounds {
        Position low;
        Position high;
    };

    std::vector<Bounds> boundsOfRuns(Index length) const;
    bool areWithinReach(const Bounds& one, const Bounds& other) const;

    KernelSpec m_spec;
    std::vector<Position> m_points;
    double m_reach;
    std::vector<Bounds> m_ofRuns;   ///< As long as the smallest tile.
    std::vector<Bounds> m_ofGroups; ///< Of many runs, to pass over those that are far away.
};

} // namespace spamm
