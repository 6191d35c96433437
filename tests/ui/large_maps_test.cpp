#include "tests/ui/figure_samples.h"
#include "tests/ui/window_fixture.h"
#include "ui/plot/map_image.h"
#include "ui/plot/theme.h"

#include <random>

namespace spamm::ui::test {
namespace {

/// About `perRow` cells in each row, with values from 1 to 99.
SparseGrid<std::int32_t> randomCells(Index rows, Index cols, Index perRow)
{
    std::mt19937 random(rows + cols);
    std::uniform_int_distribution<Index> gap(1, 2 * cols / perRow - 1);
    std::vector<RowCells<std::int32_t>> cells(rows);
    for (RowCells<std::int32_t>& row : cells) {
        for (Index col = gap(random) - 1; col < cols; col += gap(random)) {
            row.add(col, static_cast<std::int32_t>(1 + random() % 99));
        }
    }
    return {std::move(cells), cols};
}

SparseGrid<std::int32_t> pooledPlainly(const SparseGrid<std::int32_t>& grid, Index rowFactor, Index colFactor)
{
    std::map<std::pair<Index, Index>, std::int32_t> largest;
    for (Index row = 0; row < grid.rows(); ++row) {
        for (const std::int32_t col : grid.row(row).cols) {
            std::int32_t& cell = largest[{row / rowFactor, col / colFactor}];
            cell = std::max(cell, grid(row, col));
        }
    }
    std::vector<RowCells<std::int32_t>> rows(ceilDiv(grid.rows(), rowFactor));
    for (const auto& [place, value] : largest) {
        rows[place.first].add(place.second, value);
    }
    return {std::move(rows), ceilDiv(grid.cols(), colFactor)};
}

TEST(Pyramid, EachLevelHoldsTheLargestOfItsCellsAndSuitsItsPixels)
{
    for (const auto& [rows, cols] : {std::pair<Index, Index>(3001, 2999), {301, 40003}}) {
        const auto cells = std::make_shared<const SparseGrid<std::int32_t>>(randomCells(rows, cols, 200'000 / rows));
        const TileMap map(cells);
        EXPECT_EQ(map.levelFor(0.1, 3.9).cells, TileMap::Cells(cells));
        const TileMap::Level& level = map.levelFor(static_cast<double>(rows) / 150, static_cast<double>(cols) / 150);
        EXPECT_GE(level.colFactor, 16);
        EXPECT_LE(level.rowFactor, rows / 150);
        EXPECT_EQ(*std::get<1>(level.cells), pooledPlainly(*cells, level.rowFactor, level.colFactor));
        EXPECT_EQ(std::pair(map.smallestPositive(), map.largest()), std::pair(1.0, 99.0));
    }
}

TEST(Pyramid, NoLoneCellIsLostAtAnyZoom)
{
    constexpr Index side = 62'501;
    std::vector<RowCells<double>> rows(side);
    for (Index row = 0; row < side; ++row) {
        for (Index col = 0; row % 6250 == 0 && col < side; col += 6250) {
            rows[row].add(col, 1.0);
        }
    }
    Figure figure = mapFigure(TileMap::of(SparseGrid<double>(std::move(rows), side)), {false, Interval{0.0, 1.0}});
    Map& map = std::get<Map>(figure.content);
    for (const auto& [range, patches] :
         {std::pair(map.rows.axis.range, 11 * 11), {{6249.5, 18'750.5}, 3 * 3}, {{6240.5, 6260.5}, 1}}) {
        map.rows.axis.range = range;
        map.cols.axis.range = range;
        EXPECT_EQ(brightPatches(mapImage(map, {333, 401}, Theme{})), patches) << range.low;
    }
}

using LargeMaps = WindowTest;

TEST_F(LargeMaps, TheBoundsStayOutOfTheSlidersWayAndFollowWhenItRests)
{
    script.load.failWith(std::make_exception_ptr(MemoryError("the maps are enough here")));
    start({"alg:rows=16448,cols=1,noise=1", "alg:rows=1,cols=16448,noise=1"});
    const TileMap earlier = map(keys::boundMap).values;
    script.countBounds.close();
    for (const double ratio : {0.5, 0.6}) {
        exploration->setCut(Cut::ratio(ratio));
        waitFor([&] { return results().outcome.cut == Cut::ratio(ratio) && script.countBounds.waiting() == 1; });
        EXPECT_EQ(view(keys::workload).figure().outdated, "");
        EXPECT_EQ(view(keys::boundMap).figure().outdated, "Earlier τ");
        EXPECT_EQ(map(keys::boundMap).values, earlier);
    }
    script.countBounds.open();
    settle();
    EXPECT_EQ(view(keys::boundMap).figure().outdated, "");
    EXPECT_EQ(std::get<0>(map(keys::boundMap).values.cells())->count(), 514 * Index{514} - cut().validProducts);

    script.countBounds.failWith(std::make_exception_ptr(MemoryError("no room for the bounds")));
    type("ratio", "10");
    settle();
    EXPECT_THAT(textOf("reason", &view(keys::boundMap)), says("no room for the bounds"));
    EXPECT_EQ(view(keys::workload).figure().outdated, "");
}

TEST_F(LargeMaps, ATileOfALongBandCanBeInspected)
{
    start({writeText("band.mtx", "%%MatrixMarket matrix coordinate real general\n2000000 2000000 3\n"
                                 "1000000 1000000 4\n1000000 1000001 1\n1000001 1000000 2\n")},
          Cut::threshold(3.0));
    // A pixel covers hundreds of tiles.
    clickAt(keys::workload, {0.0, 31'249.0});
    EXPECT_EQ(state().session.view.selected, (Tile{31'249, 31'249}));
    EXPECT_THAT(seriesOf(chart(keys::tileProducts), "kept").points, testing::ElementsAre(Point{31'249, 16}));
    EXPECT_THAT(seriesOf(chart(keys::tileProducts), "skipped").points, testing::ElementsAre(Point{31'250, 2}));
    EXPECT_EQ(chart(keys::tileProducts).x.range, (Interval{31'248.5, 31'250.5}));

    triggerInFigureMenu(keys::workload, "Along the Diagonal");
    settle();
    clickAt(keys::workload, {1000.0, 50'000.0});
    EXPECT_THAT(textOf("reason", &view(keys::tileProducts)), says("is zero"));
}

} // namespace
} // namespace spamm::ui::test
