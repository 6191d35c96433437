#include "compute/io/open_source.h"
#include "tests/ui/window_fixture.h"
#include "ui/plot/map_image.h"

#include <QSlider>

namespace spamm::ui::test {
namespace {

using Inside = WindowTest;

TEST_F(Inside, TheResultHasAMapThatFollowsTheCut)
{
    start({"ones:n=64"}, Cut::ratio(1.0));
    EXPECT_FALSE(state().details.result);
    view(keys::result);
    settle();
    EXPECT_EQ(map(keys::result).values.at(1, 0), 32.0 * 64.0);
    type("threshold", "2000");
    settle();
    EXPECT_EQ(map(keys::result).values.largest(), 0.0);
}

TEST_F(Inside, AProductWithATransposedFactorIsSavedAndCopied)
{
    start({writeText("a.csv", "1,2,3\n4,5,6\n"), writeText("b.csv", "1,0,0\n0,1,0\n1,1,1\n")}, Cut::ratio(1.0));
    click("transposed");
    settle();
    trigger("Save Result…");
    saveAs("c.csv");
    const Grid<double> c = readAll(*openSource(pathOf("c.csv").toStdString(), {}, {}).source);
    EXPECT_THAT(c.cells(), testing::ElementsAre(1, 2, 6, 4, 5, 15));
    EXPECT_THAT(copiedCommand(), says("--transpose-b"));
}

TEST_F(Inside, ZoomingIntoATileShowsItsEntries)
{
    start({"exp:n=320,v=0.5"});
    scrollAt(keys::normsA, {4.0, 4.0}, 20);
    settle();
    ASSERT_NE(map(keys::normsA).entries, nullptr);
    movePointer(view(keys::normsA), pixel(keys::normsA, {146.5 / 32 - 0.5, 144.5 / 32 - 0.5}));
    EXPECT_EQ(textOf("message"), "Entry (144, 146) of A: 0.25");
    trigger("Reset Zoom");
    EXPECT_EQ(map(keys::normsA).entries, nullptr);
}

TEST_F(Inside, ColoursSpanWhatMattersAndUnusedTilesCanBeDimmed)
{
    start({"exp:n=320,v=0.7"}, Cut::threshold(1e-6));
    const Map plain = map(keys::normsA);
    EXPECT_EQ(plain.threshold, 1e-6);
    EXPECT_LT(plain.values.smallestPositive(), 1e-30);
    EXPECT_DOUBLE_EQ(plain.colours.range.low, 1e-7);
    triggerInFigureMenu(keys::normsA, "Dim Unused Tiles");
    const QImage before = mapImage(plain, {10, 10}, {});
    const QImage after = mapImage(map(keys::normsA), {10, 10}, {});
    for (int l = 0; l < 8; ++l) {
        const bool isUsed = plain.values.at(0, l) * plain.values.at(l, l) >= 1e-6;
        EXPECT_EQ(after.pixel(l, 0) == before.pixel(l, 0), isUsed) << l;
    }
}

TEST_F(Inside, PlayRunsThroughTheStepsFromTheFirst)
{
    start({"water:cells=1"});
    choose("job", "Inverse");
    settle();
    click("play");
    EXPECT_EQ(find<QSlider>("stepSlider").value(), 1);
    waitFor([this] { return find<QSlider>("stepSlider").value() >= 3; });
    view(keys::result);
    settle();
    EXPECT_EQ(view(keys::result).figure().title, "Tile norms of Z");
}

TEST_F(Inside, AllFitsAFullHdScreenAtTwiceTheScale)
{
    start();
    window->resize(960, 500);
    settle();
    EXPECT_EQ(window->size(), QSize(960, 500));
    EXPECT_GT(view(keys::workload).height(), 150);
    choose("row", "Charts");
    settle();
    EXPECT_GT(view(keys::error).height(), 150);
}

} // namespace
} // namespace spamm::ui::test
