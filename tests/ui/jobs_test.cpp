#include "tests/ui/window_fixture.h"
#include "ui/plot/theme.h"

#include <QProgressBar>
#include <QSlider>

namespace spamm::ui::test {
namespace {

using Jobs = WindowTest;

TEST_F(Jobs, TheNewestRequestWinsAndOlderFiguresAreVeiledMeanwhile)
{
    start();
    script.normMap.close();
    choose("tile", "16");
    waitFor([&] { return script.normMap.waiting() == 1; });
    EXPECT_EQ(view(keys::workload).figure().outdated, "Earlier settings");
    EXPECT_EQ(pixelsOfColour(view(keys::normsA).grab().toImage(), rampColour(1.0)), 0);
    EXPECT_THAT(textOf("headline"), says("Earlier settings"));
    EXPECT_FALSE(action("Export Figure…").isEnabled());

    bool sawSixteen = false;
    QObject::connect(exploration.get(), &Exploration::changed, window.get(),
                     [&] { sawSixteen = sawSixteen || results().settings.tile == TileSize::T16; });
    choose("tile", "64");
    script.normMap.open();
    settle();
    EXPECT_FALSE(sawSixteen);
    EXPECT_EQ(map(keys::workload).tileEdge, 64);
    EXPECT_GT(pixelsOfColour(view(keys::normsA).grab().toImage(), rampColour(1.0)), 0);
}

TEST_F(Jobs, DuringADragResultsKeepArrivingAndStepsInBetweenAreDropped)
{
    start();
    script.count.close();
    const int before = script.count.arrivals();
    auto& slider = find<QSlider>();
    QTest::keyClick(&slider, Qt::Key_PageDown);
    const Cut first = state().session.cut;
    for (int step = 0; step < 20; ++step) {
        QTest::keyClick(&slider, Qt::Key_Left);
    }
    waitFor([&] { return view(keys::workload).figure().outdated == "Earlier τ"; });
    script.count.letOneThrough();
    waitFor([&] { return results().outcome.cut == first; });
    script.count.open();
    settle();
    EXPECT_EQ(results().outcome.cut, state().session.cut);
    EXPECT_EQ(script.count.arrivals() - before, 2);
}

TEST_F(Jobs, TheErrorOfAnEarlierCutIsNotShownAsCurrent)
{
    start();
    view(keys::errorMap);
    QString mark;
    QString headline;
    QObject::connect(exploration.get(), &Exploration::changed, window.get(), [&] {
        if (cut().validProducts == 500 && headline.isEmpty()) {
            mark = figureOf(keys::errorMap, state()).outdated;
            headline = textOf("headline");
        }
    });
    type("ratio", "50");
    settle();
    EXPECT_EQ(mark, "Earlier τ");
    EXPECT_THAT(headline, testing::Not(says("relative error")));
    EXPECT_EQ(view(keys::errorMap).figure().outdated, "");
}

TEST_F(Jobs, TheErrorAtTheCutComesBeforeTheSweep)
{
    script.curve.close();
    exploration->setProblem({{smallMatrix, {}}, {}, {}});
    waitFor([&] { return script.curve.waiting() == 1; });
    EXPECT_THAT(textOf("headline"), says("relative error"));
    EXPECT_EQ(seriesOf(chart(keys::error), "measured error").points.size(), 1);
    EXPECT_FALSE(results().curves.sweep);
}

class HeldMeasurement : public WindowTest {
protected:
    HeldMeasurement()
    {
        script.load.close();
        Session session;
        setSources(session.problem, {smallMatrix});
        exploration->open(session);
        waitFor([&] { return script.load.waiting() == 1; });
    }
};

TEST_F(HeldMeasurement, DoesNotHoldUpTheSlider)
{
    type("ratio", "50");
    waitFor([&] { return cut().validProducts == 500; });
    EXPECT_EQ(script.load.waiting(), 1);
    EXPECT_EQ(script.load.arrivals(), 1);
}

TEST_F(HeldMeasurement, ShowsProgressAndCanBeCancelledAndResumed)
{
    waitFor([&] { return isShown("cancel") && find<QProgressBar>().value() == 50; });
    click("cancel");
    EXPECT_FALSE(exploration->busy());
    waitFor([&] { return script.load.waiting() == 0; });

    type("ratio", "50");
    settle();
    EXPECT_EQ(cut().validProducts, 500);
    EXPECT_EQ(script.load.arrivals(), 1);

    script.load.open();
    click("resume");
    settle();
    EXPECT_THAT(textOf("headline"), says("relative error"));
}

TEST_F(HeldMeasurement, EndsWithTheWindow)
{
    window->close();
    EXPECT_FALSE(exploration->busy());
    window.reset();
    exploration.reset();
    EXPECT_EQ(script.load.waiting(), 0);
}

} // namespace
} // namespace spamm::ui::test
