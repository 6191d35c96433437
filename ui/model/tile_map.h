#pragma once

#include "compute/core/sparse_grid.h"

#include <memory>
#include <variant>

namespace spamm::ui {

/// How far right of the diagonal a cell of a square map lies. The edges join, as those of a periodic system do.
inline Index offsetOf(Index row, Index col, Index side)
{
    return (col - row + side + side / 2) % side - side / 2;
}

/// A sparse map with all that drawing it needs: the range of its values, and a pyramid of coarser copies, so that a
/// picture costs its pixels and not the map's cells. Making one is not for the GUI thread. Copies share everything, and
/// the last one to go leaves the freeing of a large map to another thread.
class TileMap {
public:
    using Cells =
        std::variant<std::shared_ptr<const SparseGrid<double>>, std::shared_ptr<const SparseGrid<std::int32_t>>>;

    /// Each cell is the largest of rowFactor × colFactor cells of the map.
    struct Level {
        Cells cells;
        Index rowFactor = 1;
        Index colFactor = 1;
    };

    /// Without rows.
    TileMap();

    /// Shares the cells, and copies none.
    explicit TileMap(Cells cells);

    template <typename T>
    static TileMap of(SparseGrid<T> cells)
    {
        return TileMap(std::make_shared<const SparseGrid<T>>(std::move(cells)));
    }

    Index rows() const;
    Index cols() const;
    double at(Index row, Index col) const;
    const Cells& cells() const { return m_pyramid->levels.front().cells; }

    /// Of the positive finite values. Both are 0 where there is none.
    double smallestPositive() const { return m_pyramid->smallestPositive; }
    double largest() const { return m_pyramid->largest; }

    /// The furthest that a cell lies from the diagonal, as offsetOf() counts.
    Index reach() const { return m_pyramid->reach; }

    /// The coarsest one whose cells are no larger than a pixel, or the map itself.
    const Level& levelFor(double rowsPerPixel, double colsPerPixel) const;

    /// Whether they are one and the same.
    bool operator==(const TileMap&) const = default;

private:
    struct Pyramid {
        std::vector<Level> levels; ///< From the map itself up.
        double smallestPositive = 0.0;
        double largest = 0.0;
        Index reach = 0;
    };

    std::shared_ptr<const Pyramid> m_pyramid;
};

} // namespace spamm::ui
