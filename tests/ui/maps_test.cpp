#include "compute/core/norm.h"
#include "tests/ui/window_fixture.h"
#include "ui/plot/theme.h"
#include "ui/widgets/range_dialog.h"

namespace spamm::ui::test {
namespace {

using Maps = WindowTest;

constexpr Interval whole{-0.5, 9.5};

TEST_F(Maps, ZoomAndPanAreLinkedSurviveUpdatesAndResetOnADoubleClick)
{
    start();
    scrollAt(keys::normsA, {7.0, 2.0}, 3);
    const Interval rows = map(keys::normsA).rows.axis.range;
    EXPECT_NEAR(rows.size(), 5.12, 1e-9);
    EXPECT_NEAR(map(keys::normsA).rows.axis.shareOf(2.0), 0.25, 1e-9);
    EXPECT_EQ(map(keys::workload).rows.axis.range, rows);
    EXPECT_EQ(map(keys::normsB).rows.axis.range, map(keys::normsA).cols.axis.range);
    EXPECT_EQ(map(keys::workload).cols.axis.range, whole);

    QTest::mousePress(&view(keys::workload), Qt::LeftButton, {}, pixel(keys::workload, {5.0, 4.0}));
    movePointer(view(keys::workload), pixel(keys::workload, {5.0, 2.0}), Qt::LeftButton);
    QTest::mouseRelease(&view(keys::workload), Qt::LeftButton);
    const Interval panned = map(keys::normsA).rows.axis.range;
    EXPECT_NEAR(panned.low, rows.low + 2.0, 0.1);
    EXPECT_FALSE(state().session.view.selected);

    type("ratio", "40");
    choose("tile", "16");
    settle();
    EXPECT_NEAR(map(keys::normsA).rows.axis.range.low + 0.5, 2 * (panned.low + 0.5), 1e-9);

    const QPoint centre = view(keys::workload).frame().rect.center().toPoint();
    QTest::mouseDClick(window->windowHandle(), Qt::LeftButton, {}, view(keys::workload).mapTo(window.get(), centre));
    EXPECT_EQ(map(keys::normsA).cols.axis.range, (Interval{-0.5, 19.5}));
    EXPECT_FALSE(state().session.view.selected);
}

TEST_F(Maps, HoverGivesTheTileItsElementsAndItsValue)
{
    start({"ones:n=100"});
    movePointer(view(keys::normsA), pixel(keys::normsA, {3.0, 1.0}));
    EXPECT_EQ(textOf("message"), "Tile (1, 3) of A: rows 32–63, columns 96–99. Frobenius norm: 11.31");
}

TEST_F(Maps, HoverNamesNoTileBeyondTheEdges)
{
    start({"ones:n=128"});
    for (const double column : {-0.9, 3.6}) {
        movePointer(view(keys::normsA), pixel(keys::normsA, {1.0, 1.0}));
        movePointer(view(keys::normsA), pixel(keys::normsA, {column, 1.0}));
        EXPECT_EQ(textOf("message"), "");
    }
}

TEST_F(Maps, AClickOnATileOfCShowsItsKeptAndSkippedProducts)
{
    start();
    clickAt(keys::workload, {5.0, 3.0});
    const Strip row = required(map(keys::normsA).strip);
    const Strip column = required(map(keys::normsB).strip);
    EXPECT_EQ(row.position, 3);
    EXPECT_EQ(column.position, 5);
    EXPECT_EQ(row.kept, column.kept);
    const double workload = map(keys::workload).values.at(3, 5);
    ASSERT_GT(workload, 0);
    EXPECT_EQ(std::ranges::count(row.kept, true), workload);

    const QImage a = view(keys::normsA).grab().toImage();
    for (int l = 0; l < 10; ++l) {
        const bool isOrange = a.pixelColor(pixel(keys::normsA, {1.0 * l, 3.0})) == Theme{}.colourOf(Ink::Accent);
        EXPECT_EQ(isOrange, row.kept[l]) << l;
    }
    EXPECT_EQ(frontFigure(state().session, Place::Products), keys::tileProducts);
    const Chart& products = chart(keys::tileProducts);
    EXPECT_THAT(seriesOf(products, "kept").points,
                testing::Each(testing::Field(&Point::y, testing::Ge(cut().threshold))));
    EXPECT_EQ(seriesOf(products, "skipped").points.size(), 10 - workload);

    QTest::keyClick(window.get(), Qt::Key_Escape);
    EXPECT_FALSE(map(keys::normsA).strip);
}

TEST_F(Maps, TheKeyboardZoomsAndWalksTheTiles)
{
    start();
    FigureView& workload = view(keys::workload);
    QTest::keyClick(&workload, Qt::Key_Plus);
    EXPECT_LT(map(keys::workload).cols.axis.range.high, 9.0);
    for (int step = 0; step < 8; ++step) {
        QTest::keyClick(&workload, Qt::Key_Right);
    }
    EXPECT_EQ(required(state().session.view.selected).col, 9);
    EXPECT_NEAR(map(keys::workload).cols.axis.range.high, 9.5, 1e-9);
    QTest::keyClick(window.get(), Qt::Key_0, Qt::ControlModifier);
    EXPECT_EQ(map(keys::workload).cols.axis.range, whole);
}

TEST_F(Maps, TheThirdSwitchesToTheBoundAndTheMeasuredError)
{
    start();
    EXPECT_NEAR(euclideanNorm(cellsOf(map(keys::boundMap)).cells()) / cut().errorBound, 1.0, 1e-6);
    const double measured = required(results().currentError()).frobenius;
    EXPECT_NEAR(euclideanNorm(cellsOf(map(keys::errorMap)).cells()) / measured, 1.0, 1e-9);
}

TEST_F(Maps, ColoursAreLogOrLinearAndTheirRangeCanBeLockedOrSet)
{
    start();
    triggerInFigureMenu(keys::normsA, "Logarithmic Colours");
    EXPECT_FALSE(map(keys::normsA).colours.log);
    EXPECT_TRUE(map(keys::normsB).colours.log);

    const Interval before = map(keys::workload).colours.range;
    triggerInFigureMenu(keys::workload, "Lock Colour Range");
    type("ratio", "90");
    settle();
    EXPECT_GT(map(keys::workload).values.largest(), before.high);
    EXPECT_EQ(map(keys::workload).colours.range, before);

    triggerInFigureMenu(keys::normsB, "Set Colour Range…");
    type("low", "0");
    find<RangeDialog>().accept();
    type("low", "1e-3");
    type("high", "10");
    find<RangeDialog>().accept();
    EXPECT_EQ(map(keys::normsB).colours.range, (Interval{1e-3, 10.0}));
}

TEST_F(Maps, CellsAreSquareWhereTheShapePermits)
{
    start({"exp:rows=128,cols=256", "exp:rows=256,cols=6400"});
    const QRectF a = view(keys::normsA).frame().rect;
    EXPECT_NEAR(a.width() / a.height(), 2.0, 0.03);
    EXPECT_GT(view(keys::normsB).frame().rect.height(), 60.0);
}

TEST_F(Maps, TheDecayIsThatOfTheTilesByTheirDistanceFromTheDiagonal)
{
    start({"exp:n=320,v=0.95"});
    const std::vector<Point> typical = seriesOf(chart(keys::decay), "typical").points;
    ASSERT_EQ(typical.size(), 10);
    EXPECT_NEAR(typical[2].y / results().a.norms.at(0, 2), 1.0, 1e-12);
}

} // namespace
} // namespace spamm::ui::test
