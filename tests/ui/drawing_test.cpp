// The ways in which a plotting library can falsify a figure without a word.

#include "tests/ui/figure_samples.h"
#include "tests/ui/window_fixture.h"
#include "ui/plot/legend.h"
#include "ui/plot/ticks.h"
#include "ui/widgets/appearance.h"

#include <QApplication>
#include <QColorSpace>

#include <cmath>

namespace spamm::ui::test {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

ColourSetting upToOne()
{
    return {false, Interval{0.0, 1.0}};
}

class Drawing : public testing::Test {
protected:
    void draw(Figure figure)
    {
        applyAppearance(Appearance::Light);
        view.resize(400, 320);
        view.show();
        view.setFigure(std::move(figure));
        QApplication::processEvents();
        image = view.grab().toImage();
    }

    QRgb colourAt(double x, double y) const { return image.pixel(view.frame().pixelOf({x, y}).toPoint()); }
    QImage dataArea() const { return image.copy(view.frame().rect.toRect()); }

    /// How many pixels between two values of x are of the line's blue, more or less.
    int bluePixels(double from, double to) const
    {
        int count = 0;
        for (int x = qRound(view.frame().pixelOf({from, 1.0}).x()); x < view.frame().pixelOf({to, 1.0}).x(); ++x) {
            for (int y = 0; y < image.height(); ++y) {
                count +=
                    qBlue(image.pixel(x, y)) - qRed(image.pixel(x, y)) > 90 && view.frame().rect.contains(x, y) ? 1 : 0;
            }
        }
        return count;
    }

    FigureView view;
    QImage image;
};

TEST_F(Drawing, NoLoneCellIsLostWhenCellsOutnumberPixels)
{
    draw(mapFigure(loneCells(), upToOne()));
    EXPECT_EQ(brightPatches(dataArea()), 100);
}

TEST_F(Drawing, AThinDiagonalStaysUnbroken)
{
    Grid<double> cells(2048, 2048);
    for (Index row = 0; row < 2048; ++row) {
        cells(row, (row + 3) % 2048) = 1.0;
    }
    draw(mapFigure(cells, upToOne()));
    const QImage area = dataArea();
    for (int y = 0; y < area.height(); ++y) {
        EXPECT_GT(pixelsOfColour(area.copy(0, y, area.width(), 1), rampColour(1.0)), 0) << y;
    }
}

TEST_F(Drawing, AZeroHasItsOwnColourAndLeavesTheLogRangeAlone)
{
    draw(mapFigure({1, 4, {0.0, 1e-5, 1e-1, 1.0}}));
    EXPECT_EQ(colourAt(0, 0), Theme{}.zero().rgb());
    EXPECT_EQ(colourAt(1, 0), rampColour(0.0));
    EXPECT_EQ(colourAt(2, 0), rampColour(0.8));
    EXPECT_EQ(colourAt(3, 0), rampColour(1.0));
}

TEST_F(Drawing, NanIsNotOnTheRamp)
{
    draw(mapFigure({1, 3, {std::nan(""), 1.0, 2.0}}));
    EXPECT_EQ(colourAt(0, 0), Theme{}.zero().rgb());
    EXPECT_EQ(colourAt(1, 0), rampColour(0.0));
}

TEST_F(Drawing, ValuesAboveTheRangeTakeTheHighestColour)
{
    draw(mapFigure({1, 2, {infinity, 1e30}}, upToOne()));
    EXPECT_EQ(colourAt(0, 0), rampColour(1.0));
    EXPECT_EQ(colourAt(1, 0), rampColour(1.0));
}

TEST_F(Drawing, EqualOrZeroDataDoesNotInheritTheLastRange)
{
    draw(mapFigure({1, 2, {1.0, 2.0}}));
    draw(mapFigure(Grid<double>(2, 2, 1e6)));
    EXPECT_EQ(required(view.figure().map()).colours.range, (Interval{1e5, 1e7}));
    EXPECT_THAT(colourAt(0, 0), testing::AnyOf(rampColour(0.499), rampColour(0.501)));
    draw(mapFigure(Grid<double>(2, 2, 0.0)));
    EXPECT_EQ(colourAt(0, 0), Theme{}.zero().rgb());
}

TEST_F(Drawing, ASingleRowColumnOrCellFillsTheFrame)
{
    for (const auto& [rows, cols] : {std::pair(1, 50), {50, 1}, {1, 1}}) {
        draw(mapFigure(Grid<double>(rows, cols, 1.0), upToOne()));
        EXPECT_EQ(pixelsOfColour(dataArea(), rampColour(1.0)), dataArea().width() * dataArea().height());
        EXPECT_GT(std::min(dataArea().width(), dataArea().height()), 80);
    }
}

TEST_F(Drawing, CellsAreWholeSharpAndAlignedWhenZoomedFarIn)
{
    Grid<double> cells(2048, 2048);
    cells(1000, 1503) = 1.0;
    Figure figure = mapFigure(cells, upToOne());
    std::get<Map>(figure.content).rows.axis.range = {999.5, 1003.5};
    std::get<Map>(figure.content).cols.axis.range = {1499.5, 1503.5};
    draw(figure);
    const int side = dataArea().width();
    const int bright = pixelsOfColour(dataArea(), rampColour(1.0));
    EXPECT_NEAR(std::sqrt(bright), side / 4.0, 1.0);
    EXPECT_EQ(bright + pixelsOfColour(dataArea(), Theme{}.zero()), side * side);
    EXPECT_EQ(colourAt(1503, 1000), rampColour(1.0));
}

TEST_F(Drawing, RowZeroIsOnTopAndTicksAreWholeTiles)
{
    draw(mapFigure({2, 2, {0.0, 1.0, 0.0, 0.0}}, upToOne()));
    EXPECT_EQ(dataArea().pixel(dataArea().rect().topRight()), rampColour(1.0));
    EXPECT_EQ(ticksOf({{}, {-0.5, 3.5}, false, Axis::Format::Whole}, 9).labels, (QStringList{"0", "1", "2", "3"}));
}

TEST_F(Drawing, AZeroOnALogAxisIsAGapWithAMarkAtTheBottom)
{
    draw(lineFigure({{1, 1}, {3, 1}, {5, 0}, {7, 1}, {9, 1}}));
    EXPECT_GT(bluePixels(1.5, 2.5), 0);
    EXPECT_EQ(bluePixels(3.2, 4.7), 0);
    EXPECT_GT(bluePixels(4.7, 5.3), 0);
    EXPECT_EQ(Legend(required(view.figure().chart()), QFontMetricsF(view.font()), {400, 300}).entries().at(0).text,
              "zero");
}

TEST_F(Drawing, AnOverflowedPointIsNotPlotted)
{
    draw(lineFigure({{1, 1}, {3, 1}, {5, infinity}, {7, 1}, {9, 1}}));
    EXPECT_EQ(bluePixels(3.2, 6.8), 0);
    EXPECT_GT(bluePixels(7.5, 8.5), 0);
}

TEST_F(Drawing, AChartLooksTheSameWhateverWasShownBefore)
{
    Figure figure = lineFigure({{1.0, 1.0}, {2.0, 100.0}, {3.0, 0.1}});
    auto& chart = std::get<Chart>(figure.content);
    const auto expectAsIfNew = [&](std::string_view change) {
        const QImage before = image;
        draw(figure);
        FigureView fresh;
        fresh.resize(view.size());
        fresh.setFigure(figure);
        fresh.show();
        QApplication::processEvents();
        fresh.clearFocus();
        view.clearFocus();
        image = view.grab().toImage();
        EXPECT_NE(image, before) << change;
        EXPECT_EQ(image, fresh.grab().toImage()) << change;
    };
    chart.guides = {{"chosen", {Ink::Accent}, Qt::Horizontal, 3.0}};
    expectAsIfNew("the first");
    chart.guides.front().value = 30.0;
    expectAsIfNew("a guide moves");
    chart.guides.resize(9, chart.guides.front());
    expectAsIfNew("the legend grows");
    chart.series.front().points.back().y = 10.0;
    expectAsIfNew("the line changes");
    chart.y.label = "another";
    expectAsIfNew("an axis changes");
}

TEST(Ticks, ALogAxisOfAnySpanHasAFewDistinctLabels)
{
    for (const Interval range :
         {Interval{1e-300, 1e100}, {1e-30, 1}, {2e-4, 30}, {0.3, 4}, {2.1e-9, 2.2e-9}, {3, 18}, {3e-10, 500}}) {
        for (const int room : {2, 4, 9}) {
            QStringList labels = ticksOf({{}, range, true}, room).labels;
            EXPECT_THAT(labels.size(), testing::AllOf(testing::Ge(2), testing::Le(room + 2)))
                << range.low << ' ' << room;
            EXPECT_EQ(labels.removeDuplicates(), 0);
        }
    }
    EXPECT_EQ(ticksOf({{}, {1e-20, 1}, true}, 2).labels, (QStringList{"10⁻²⁰", "10⁻¹⁰", "10⁰"}));
}

TEST(Ramp, RisesEvenlyInLightness)
{
    const auto lightness = [](double share) {
        const QColor linear = QColorSpace(QColorSpace::SRgb)
                                  .transformationToColorSpace(QColorSpace::SRgbLinear)
                                  .map(QColor(rampColour(share)));
        return 116.0 * std::cbrt(0.2126 * linear.redF() + 0.7152 * linear.greenF() + 0.0722 * linear.blueF()) - 16.0;
    };
    for (int step = 0; step < 16; ++step) {
        EXPECT_NEAR(lightness((step + 1) / 16.0) - lightness(step / 16.0), 4.75, 1.0) << step;
    }
}

} // namespace
} // namespace spamm::ui::test
