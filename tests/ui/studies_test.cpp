#include "compute/lab/studies/truncate/truncation.h"
#include "tests/ui/window_fixture.h"
#include "ui/plot/theme.h"
#include "ui/text/number_text.h"

#include <QSlider>
#include <QTabBar>

#include <numeric>

namespace spamm::ui::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;

class Studies : public WindowTest {
protected:
    int tabCount() const
    {
        int count = 0;
        for (const QTabBar* tabs : window->findChildren<QTabBar*>()) {
            count += tabs->count();
        }
        return count;
    }

    void measureTruncation() const
    {
        trigger("Truncation");
        click("remedy", &view("truncation-by-work"));
    }
};

TEST_F(Studies, EachBringsItsTabsAndControlsAndTakesThemAway)
{
    start();
    const int plain = tabCount();
    for (const char* study : {"Reordering", "Truncation", "Several GPUs"}) {
        EXPECT_FALSE(isShown(study));
        trigger(study);
        EXPECT_TRUE(action(study).isChecked());
        EXPECT_EQ(tabCount(), plain + 2);
        click("close", &find(study));
        settle();
        EXPECT_FALSE(action(study).isChecked());
        EXPECT_EQ(tabCount(), plain);
    }
}

TEST_F(Studies, ReorderingShowsBeforeAndAfterAndExportsThePermutation)
{
    script.load.close();
    trigger("Water Density Matrix");
    waitFor([&] { return state().results.has_value(); });
    type("maxError", "1.13e-4");
    waitFor([&] { return results().outcome.cut == state().session.cut; });
    const double givenRatio = cut().validRatio;
    const Grid<double> givenNorms = cellsOf(map(keys::normsA));

    trigger("Reordering");
    EXPECT_FALSE(action("Export Permutation…").isEnabled());
    waitFor([&] { return results().given && results().histogram; });
    EXPECT_LT(cut().validRatio, 0.055);
    EXPECT_EQ(cellsOf(map(keys::givenNorms)), givenNorms);
    EXPECT_NE(cellsOf(map(keys::normsA)), givenNorms);
    EXPECT_THAT(textOf("findings"), says(percentText(givenRatio) + " → " + percentText(cut().validRatio)));
    EXPECT_EQ(seriesOf(chart(keys::reordering), "chosen").points.front().x, givenRatio);
    EXPECT_THAT(copiedCommand(), says(" --reorder"));

    click("table");
    const QByteArrayList lines = saveAs("order.csv").trimmed().split('\n');
    ASSERT_EQ(lines.size(), 1 + 1008);
    const Index old = lines.at(1 + 5).split(',').back().toInt();
    EXPECT_EQ(readAll(*results().analysis->problem().a)(5, 5),
              readAll(*results().given->analysis->problem().a)(old, old));
}

TEST_F(Studies, ReorderingRefusesOblongMatrices)
{
    start({writeText("a.csv", "1,2,3\n4,5,6\n"), writeText("b.csv", "1\n2\n3\n")});
    trigger("Reordering");
    settle();
    EXPECT_THAT(textOf("notice"), says("square"));
    EXPECT_THAT(required(view(keys::reordering).figure().absence()).reason, says("did not load"));
}

TEST_F(Studies, TruncationIsMeasuredOnRequestAndTellsItsEntries)
{
    start({"exp:n=96,v=0.8,noise=0.5,signs=random"});
    measureTruncation();
    settle();
    const TruncationStudy study = required(state().found<TruncationStudy>("truncate"));
    const TruncationPoint& point = study.points.at(1);
    const Point shown = chart("truncation-by-work").series.at(1).points.at(1);
    EXPECT_EQ(shown, (Point{point.workRatio, required(point.errorRelative)}));
    EXPECT_EQ(seriesOf(chart("truncation-by-time"), "SpAMM").points.front().x,
              1e3 * study.spamm.points.front().seconds);
    movePointer(view("truncation-by-work"), pixel("truncation-by-work", shown));
    EXPECT_THAT(textOf("message"),
                AllOf(says("drops " + countText(96 * Index{96} - point.a.kept)), says("non-zero ratio")));
    triggerInFigureMenu("truncation-by-time", "Export Data as CSV…");
    EXPECT_THAT(QString(saveAs("points.csv")), AllOf(says("dropped_a"), says("\ntruncation,ok,"), says("\nspamm,ok,")));
    EXPECT_THAT(copiedCommand(), says(" && spamm truncate exp:n=96"));

    State starved = state();
    const auto record = std::make_shared<StoredRecord>(*state().recordOf("truncate"));
    record->findings.emplace<TruncationStudy>(study).points.back().seconds.reset();
    starved.keep(record);
    const Figure byWork = figureOf("truncation-by-work", starved);
    EXPECT_EQ(required(byWork.chart()).series.at(1).points.size(), study.points.size() - 1);
    EXPECT_EQ(required(byWork.chart()).guides.at(0).name, "out of memory");
    EXPECT_EQ(required(byWork.chart()).guides.at(0).value, study.points.back().workRatio);
    EXPECT_EQ(required(figureOf("truncation-by-time", starved).chart()).series.back().name, "1 more out of memory");

    choose("tile", "16");
    settle();
    EXPECT_TRUE(view("truncation-by-work").figure().absence());
}

TEST_F(Studies, TruncationCanBeCancelledAndItsFailureLeavesTheRest)
{
    start();
    script.multiply.close();
    measureTruncation();
    waitFor([&] { return script.multiply.waiting() == 1; });
    trigger("Cancel");
    waitFor([&] { return script.multiply.waiting() == 0; });
    EXPECT_FALSE(state().recordOf("truncate"));

    script.multiply.open();
    script.multiply.failWith(std::make_exception_ptr(MemoryError("no room for the reference")));
    trigger("Measure Truncation");
    settle();
    EXPECT_THAT(textOf("notice"), says("room for the reference"));
    EXPECT_TRUE(action("Measure Truncation").isEnabled());
    EXPECT_TRUE(results().currentError());
}

TEST_F(Studies, TheSplitIsDrawnOverTheWorkloadAndFollowsTheSlider)
{
    start();
    trigger("Several GPUs");
    type("deviceCount", "2");
    choose("split", "Bands");
    settle();
    EXPECT_THAT(map(keys::deviceMap).owners, ElementsAre(0, 0, 0, 0, 0, 1, 1, 1, 1, 1));
    const QImage drawn = view(keys::deviceMap).grab().toImage();
    const auto isMarked = [&](double row, int device) {
        const QPoint inLane = pixel(keys::deviceMap, {9.5, row}) + QPoint(16 + 16 * device, 0);
        return drawn.pixelColor(inLane) == Theme{}.colourOf(Ink::Primary);
    };
    EXPECT_THAT((std::array{isMarked(2, 0), isMarked(2, 1), isMarked(7, 0), isMarked(7, 1)}),
                ElementsAre(true, false, false, true));
    choose("split", "Cyclic");
    EXPECT_THAT(map(keys::deviceMap).owners, ElementsAre(0, 1, 0, 1, 0, 1, 0, 1, 0, 1));
    EXPECT_THAT(view(keys::deviceMap).figure().title, says("Predicted split over 2 GPUs: cyclic"));

    const double earlier = chart(keys::deviceLoads).series.front().points.front().y;
    QTest::keyClick(&find<QSlider>(), Qt::Key_PageUp);
    settle();
    const Grid<double> workload = cellsOf(map(keys::workload));
    const std::span<const double> upperHalf = workload.cells().first(50);
    const double load = std::reduce(upperHalf.begin(), upperHalf.end());
    EXPECT_NE(load, earlier);
    EXPECT_EQ(chart(keys::deviceLoads).series.front().points.front().y, load);
    const auto total = static_cast<double>(cut().validProducts);
    EXPECT_THAT(textOf("findings"),
                AllOf(says("Predicted"), says(QString::number(2 * std::max(load, total - load) / total, 'f', 3))));
    triggerInFigureMenu(keys::deviceLoads, "Export Data as CSV…");
    EXPECT_THAT(QString(saveAs("splits.csv")), says(QString("\nbands,0,%1,").arg(load)));
    EXPECT_THAT(copiedCommand(), AllOf(says(" && spamm split "), says(" --count 2 ")));

    script.count.close();
    type("deviceCount", "16");
    EXPECT_FALSE(view(keys::deviceMap).figure().outdated.isEmpty());
    EXPECT_FALSE(action("Export Splits…").isEnabled());
}

TEST_F(Studies, ASessionKeepsThem)
{
    start();
    for (const char* study : {"Reordering", "Truncation", "Several GPUs"}) {
        trigger(study);
    }
    type("deviceCount", "5");
    choose("split", "Cyclic");
    settle();
    trigger("Save Session As…");
    QByteArray saved = saveAs("studies.json");
    start();
    ASSERT_FALSE(isShown("deviceCount"));
    window->documents().open({pathOf("studies.json")});
    settle();
    EXPECT_EQ(state().session.studies, (StudySettings{{"truncation"}, 5, SplitKind::Cyclic, {}}));
    EXPECT_EQ(textOf("deviceCount"), "5");
    EXPECT_TRUE(results().given);
    EXPECT_EQ(map(keys::deviceMap).owners.at(7), 2);

    window->documents().open({writeText("many.json", saved.replace("\"count\": 5", "\"count\": 17"))});
    EXPECT_THAT(textOf("notice"), says("from 2 to 16"));
}

} // namespace
} // namespace spamm::ui::test
