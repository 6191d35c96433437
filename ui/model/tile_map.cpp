#include "ui/model/tile_map.h"

#include <QThreadPool>

#include <algorithm>
#include <cmath>
#include <limits>

namespace spamm::ui {
namespace {

/// Between one level and the next, along a side. A pixel then covers fewer than this many cells along it.
constexpr int poolShift = 2;
constexpr Index poolFactor = Index{1} << poolShift;

/// Walking so many cells, rows and columns takes well under a millisecond.
constexpr Index quickToDraw = Index{1} << 16;
constexpr Index quickToFree = Index{1} << 19;

Index weightOf(const TileMap::Cells& cells)
{
    return std::visit([](const auto& grid) { return grid->count() + grid->rows() + grid->cols(); }, cells);
}

/// `scratch` is all zeros before and after, and has a cell for each pooled column.
template <typename T>
RowCells<T> pooledRow(const SparseGrid<T>& grid, Index firstRow, Index rows, int colShift, std::vector<T>& scratch)
{
    const Index first = grid.starts()[firstRow];
    const Index count = grid.starts()[std::min(firstRow + rows, grid.rows())] - first;
    const std::span<const std::int32_t> cols = grid.columns().subspan(first, count);
    const std::span<const T> values = grid.values().subspan(first, count);
    for (Index at = 0; at < count; ++at) {
        T& largest = scratch[cols[at] >> colShift];
        largest = std::max(largest, values[at]);
    }

    // Looking at every column is quicker than sorting, unless there are far fewer cells than columns.
    std::vector<std::int32_t> candidates(count * 8 < std::ssize(scratch) ? count : std::ssize(scratch));
    if (candidates.size() == scratch.size()) {
        std::iota(candidates.begin(), candidates.end(), 0);
    } else {
        std::ranges::transform(cols, candidates.begin(), [=](std::int32_t col) { return col >> colShift; });
        std::ranges::sort(candidates);
    }
    RowCells<T> pooled;
    for (const std::int32_t col : candidates) {
        if (const T largest = std::exchange(scratch[col], T{}); largest > T{}) {
            pooled.add(col, largest);
        }
    }
    return pooled;
}

/// A side that is much shorter than the other is left as it is, since it has pixels to spare.
template <typename T>
TileMap::Level coarser(const SparseGrid<T>& grid, const TileMap::Level& level)
{
    const Index rowFactor = 2 * grid.rows() > grid.cols() ? poolFactor : 1;
    const int colShift = 2 * grid.cols() > grid.rows() ? poolShift : 0;
    const Index cols = ceilDiv(grid.cols(), Index{1} << colShift);
    std::vector<RowCells<T>> rows(ceilDiv(grid.rows(), rowFactor));
    const Index tasks = std::min<Index>(ceilDiv(grid.count() + 1, quickToDraw), Index{2} * threadCount());
    parallelFor(tasks, [&](Index task) {
        std::vector<T> scratch(cols);
        for (Index row = task * std::ssize(rows) / tasks; row < (task + 1) * std::ssize(rows) / tasks; ++row) {
            rows[row] = pooledRow(grid, row * rowFactor, rowFactor, colShift, scratch);
        }
    });
    return {std::make_shared<const SparseGrid<T>>(std::move(rows), cols), level.rowFactor * rowFactor,
            level.colFactor << colShift};
}

template <typename T>
std::pair<double, double> positiveRangeOf(const SparseGrid<T>& grid)
{
    constexpr T most = std::numeric_limits<T>::max();
    const Index tasks = ceilDiv(grid.count() + 1, quickToDraw);
    std::vector<T> smallestOfTasks(tasks);
    std::vector<T> largestOfTasks(tasks);
    parallelFor(tasks, [&](Index task) {
        T smallest = most;
        T largest{};
        for (const T value :
             grid.values().subspan(task * quickToDraw, std::min(quickToDraw, grid.count() - task * quickToDraw))) {
            smallest = std::min(smallest, value > T{} ? value : most);
            largest = std::max(largest, value <= most ? value : T{});
        }
        smallestOfTasks[task] = smallest;
        largestOfTasks[task] = largest;
    });
    const T smallest = std::ranges::min(smallestOfTasks);
    const T largest = std::ranges::max(largestOfTasks);
    return {std::min(smallest, largest), largest};
}

/// The furthest cell of a row is at one of its ends, or beside the column opposite the diagonal.
template <typename T>
Index reachOf(const SparseGrid<T>& grid)
{
    const Index side = grid.rows();
    Index reach = 0;
    for (Index row = 0; side == grid.cols() && row < side; ++row) {
        const std::span<const std::int32_t> cols = grid.row(row).cols;
        const Index opposite = std::ranges::lower_bound(cols, (row + side / 2) % side) - cols.begin();
        for (const Index at : {Index{0}, opposite - 1, opposite, std::ssize(cols) - 1}) {
            if (at >= 0 && at < std::ssize(cols)) {
                reach = std::max(reach, std::abs(offsetOf(row, cols[at], side)));
            }
        }
    }
    return reach;
}

/// Frees large maps. Its one thread starts with the first of them and stays. To start it only when the window lets go
/// of a map would keep the window waiting, since the system is then busy taking back the memory of the matrices.
QThreadPool& disposal()
{
    static const std::unique_ptr<QThreadPool> pool = [] {
        auto made = std::make_unique<QThreadPool>();
        made->setMaxThreadCount(1);
        made->setExpiryTimeout(-1);
        made->start([] {});
        return made;
    }();
    return *pool;
}

} // namespace

TileMap::TileMap()
{
    static const TileMap none = of(SparseGrid<double>());
    m_pyramid = none.m_pyramid;
}

TileMap::TileMap(Cells cells)
{
    const bool isLarge = weightOf(cells) > quickToFree;
    auto pyramid = std::make_unique<Pyramid>();
    std::tie(pyramid->smallestPositive, pyramid->largest) =
        std::visit([](const auto& grid) { return positiveRangeOf(*grid); }, cells);
    pyramid->reach = std::visit([](const auto& grid) { return reachOf(*grid); }, cells);
    std::vector<Level>& levels = pyramid->levels;
    levels.push_back({std::move(cells)});
    while (weightOf(levels.back().cells) > quickToDraw) {
        levels.push_back(
            std::visit([&](const auto& grid) { return coarser(*grid, levels.back()); }, levels.back().cells));
    }
    if (isLarge) {
        m_pyramid.reset(pyramid.release(),
                        [&pool = disposal()](const Pyramid* old) { pool.start([old] { delete old; }); });
    } else {
        m_pyramid = std::move(pyramid);
    }
}

Index TileMap::rows() const
{
    return std::visit([](const auto& grid) { return grid->rows(); }, cells());
}

Index TileMap::cols() const
{
    return std::visit([](const auto& grid) { return grid->cols(); }, cells());
}

double TileMap::at(Index row, Index col) const
{
    return std::visit([&](const auto& grid) -> double { return (*grid)(row, col); }, cells());
}

const TileMap::Level& TileMap::levelFor(double rowsPerPixel, double colsPerPixel) const
{
    const auto fits = [&](const Level& level) {
        return static_cast<double>(level.rowFactor) <= std::max(1.0, rowsPerPixel) &&
               static_cast<double>(level.colFactor) <= std::max(1.0, colsPerPixel);
    };
    return *std::prev(std::ranges::partition_point(m_pyramid->levels, fits));
}

} // namespace spamm::ui
