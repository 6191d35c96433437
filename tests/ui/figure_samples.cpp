#include "tests/ui/figure_samples.h"

#include "ui/figures/axes.h"
#include "ui/plot/theme.h"

namespace spamm::ui::test {

Figure mapFigure(const Grid<double>& cells, const ColourSetting& colours)
{
    std::vector<RowCells<double>> rows(cells.rows());
    for (Index row = 0; row < cells.rows(); ++row) {
        for (Index col = 0; col < cells.cols(); ++col) {
            if (cells(row, col) != 0.0) {
                rows[row].add(col, cells(row, col));
            }
        }
    }
    return mapFigure(TileMap::of(SparseGrid<double>(std::move(rows), cells.cols())), colours);
}

Figure mapFigure(const TileMap& cells, const ColourSetting& colours)
{
    const auto side = [](Dimension dimension, Index tiles) {
        return MapSide{
            dimension, {"side", {-0.5, static_cast<double>(tiles) - 0.5}, false, Axis::Format::Whole}, tiles};
    };
    Map map;
    map.rows = side(Dimension::I, cells.rows());
    map.cols = side(Dimension::L, cells.cols());
    map.tileEdge = 1;
    map.values = cells;
    map.colours = colourAxis(map.values, colours, "value", Axis::Format::Number);
    return {"A map", map, {}};
}

Grid<double> loneCells()
{
    Grid<double> cells(2048, 2048);
    for (Index row = 0; row < 10; ++row) {
        for (Index col = 0; col < 10; ++col) {
            cells(row * 2047 / 9, col * 2047 / 9) = 1.0;
        }
    }
    return cells;
}

Figure lineFigure(std::vector<Point> points)
{
    Chart chart;
    chart.x = {"x", {0.0, 10.0}};
    chart.y = {"y", {1e-3, 1e3}, true};
    chart.series = {{{}, {}, std::move(points), false, {}}};
    return {"A chart", chart, {}};
}

int brightPatches(const QImage& image)
{
    const auto isBright = [&image](int x, int y) { return x >= 0 && y >= 0 && image.pixel(x, y) == rampColour(1.0); };
    int corners = 0;
    for (int y = 0; y < image.height(); ++y) {
        for (int x = 0; x < image.width(); ++x) {
            corners += isBright(x, y) && !isBright(x - 1, y) && !isBright(x, y - 1) ? 1 : 0;
        }
    }
    return corners;
}

} // namespace spamm::ui::test
