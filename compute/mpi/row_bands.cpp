#include "compute/mpi/row_bands.h"

#include "compute/device/device_matrix.h"

#include <algorithm>
#include <numeric>

namespace spamm::mpi {

RowBands::RowBands(Index rows, TileSize tile, int ranks) : m_rows(rows), m_tile(tile), m_starts(ranks + 1)
{
    for (int rank = 0; rank < ranks; ++rank) {
        m_starts[rank + 1] = evenPart(tilesAlong(rows, tile), 1, rank, ranks).end();
    }
}

RowBands RowBands::dealtFor(std::span<const double> loads) const
{
    RowBands balanced = *this;
    double left = std::accumulate(loads.begin(), loads.end(), 0.0);
    Index row = 0;
    for (int rank = 0; rank + 1 < ranks() && left > 0.0; ++rank) {
        const double fair = left / (ranks() - rank);
        double taken = 0.0;
        for (; row < std::ssize(loads) && (taken == 0.0 || taken + loads[row] / 2 <= fair); ++row) {
            taken += loads[row];
        }
        left -= taken;
        std::fill(balanced.m_starts.begin() + rank + 1, balanced.m_starts.end() - 1, row);
    }
    constexpr double worthMoving = 1.05;
    return std::ranges::max(sharesOf(loads)) > worthMoving * std::ranges::max(balanced.sharesOf(loads)) ? balanced
                                                                                                        : *this;
}

Interval RowBands::rowsOf(int rank) const
{
    const auto startOf = [this](int number) { return std::min(m_rows, m_starts[number] * edgeOf(m_tile)); };
    return {startOf(rank), startOf(rank + 1) - startOf(rank)};
}

int RowBands::ownerOf(Index tileRow) const
{
    return static_cast<int>(std::ranges::upper_bound(m_starts, tileRow) - m_starts.begin()) - 1;
}

std::vector<double> RowBands::sharesOf(std::span<const double> loads) const
{
    std::vector<double> shares(ranks());
    for (int rank = 0; rank < ranks(); ++rank) {
        shares[rank] = std::accumulate(loads.begin() + m_starts[rank], loads.begin() + m_starts[rank + 1], 0.0);
    }
    return shares;
}

RowBands::Duty RowBands::dutyOf(int rank, Index tileCol) const
{
    const int other = ownerOf(tileCol);
    if (other == rank) {
        return Duty::Always;
    }
    // The panels of one of the two decide. That one needs more of the other's rows, so they take turns.
    if ((rank < other) == ((rank + other) % 2 == 0)) {
        return Duty::InOddPanels;
    }
    return isInOddPanel(tileCol) ? Duty::Never : Duty::Always;
}

bool RowBands::isInOddPanel(Index tileRow) const
{
    return tileRow * edgeOf(m_tile) / panelUnit % 2 == 1;
}

} // namespace spamm::mpi
