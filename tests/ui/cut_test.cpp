#include "tests/ui/window_fixture.h"
#include "ui/plot/legend.h"
#include "ui/text/number_text.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QSlider>

#include <numeric>

namespace spamm::ui::test {
namespace {

using Exploring = WindowTest;

double sumOf(const Map& map)
{
    const Grid<double> cells = cellsOf(map);
    return std::reduce(cells.cells().begin(), cells.cells().end());
}

double sumOfHeights(const Series& bars)
{
    return std::transform_reduce(bars.points.begin(), bars.points.end(), 0.0, std::plus(), std::mem_fn(&Point::y));
}

TEST_F(Exploring, AnyOfTheThreeFieldsSetsTheOtherTwo)
{
    start();
    type("ratio", "30");
    settle();
    EXPECT_EQ(cut().validProducts, 300);
    EXPECT_EQ(sumOf(map(keys::workload)), 300);
    EXPECT_NEAR(textOf("threshold").toDouble() / cut().threshold, 1.0, 0.01);

    type("threshold", "2.5");
    settle();
    EXPECT_EQ(cut().validProducts, results().analysis->products().countValid(2.5));
    EXPECT_NEAR(textOf("ratio").chopped(1).toDouble(), 100 * cut().validRatio, 0.06);
    EXPECT_NEAR(textOf("maxError").toDouble() / cut().errorBound, 1.0, 0.01);

    const int before = find<QSlider>().value();
    type("maxError", "1e-2");
    settle();
    EXPECT_THAT(cut().errorBound, testing::AllOf(testing::Le(1e-2), testing::Gt(5e-3)));
    EXPECT_GT(find<QSlider>().value(), before);
}

TEST_F(Exploring, TheSliderIsLogarithmicOrLinear)
{
    start();
    auto& slider = find<QSlider>();
    QTest::mouseClick(&slider, Qt::LeftButton);
    EXPECT_NEAR(state().session.cut.value, 0.1, 0.005);
    click("logTargets");
    QTest::mouseClick(&slider, Qt::LeftButton);
    EXPECT_NEAR(state().session.cut.value, 0.505, 0.01);
    EXPECT_FALSE(chart(keys::error).x.log);
    QTest::keyClick(&slider, Qt::Key_End);
    EXPECT_EQ(state().session.cut, Cut::ratio(1.0));
}

TEST_F(Exploring, DraggingOnACurveSetsTheTargetAndMarksItOnAll)
{
    start();
    trigger("Measure Speed-up");
    settle();
    FigureView& curve = view(keys::error);
    QTest::mousePress(&curve, Qt::LeftButton, {}, pixel(keys::error, {0.05, 1.0}));
    EXPECT_NEAR(state().session.cut.value, 0.05, 0.002);
    movePointer(curve, pixel(keys::error, {0.4, 1.0}), Qt::LeftButton);
    QTest::mouseRelease(&curve, Qt::LeftButton);
    settle();
    const double target = state().session.cut.value;
    EXPECT_NEAR(target, 0.4, 0.015);
    for (const char* key : {keys::validRatio, keys::error, keys::speedup}) {
        EXPECT_EQ(chart(key).guides.front().value, target) << key;
    }
    const Point measured{target, required(results().currentError()).frobenius};
    EXPECT_THAT(seriesOf(chart(keys::error), "measured error").points, testing::ElementsAre(measured));
}

TEST_F(Exploring, ABadNumberIsNamedAndChangesNothing)
{
    start();
    for (const auto& [field, text, complaint] : {std::tuple("ratio", "150", "at most 100%"),
                                                 {"threshold", "1e", "“1e” is not a number"},
                                                 {"maxError", "-1", "-1"}}) {
        type(field, text);
        EXPECT_THAT(textOf("notice"), says(complaint));
        EXPECT_EQ(state().session.cut, Cut::ratio(0.2));
    }
    type("ratio", "13.3%");
    EXPECT_EQ(state().session.cut, Cut::ratio(0.133));
    EXPECT_FALSE(isShown("notice"));
}

TEST_F(Exploring, ATinyNonZeroRatioFillsTheAxes)
{
    start({"exp:n=1024,v=0.1"}, Cut::ratio(0.5));
    const double ceiling = results().curves.nonzeroRatio;
    ASSERT_LT(ceiling, 0.03);
    EXPECT_LT(chart(keys::validRatio).x.range.high, 1.3 * ceiling);
    EXPECT_EQ(seriesOf(chart(keys::validRatio), "non-zero ceiling").points.back().y, ceiling);
    EXPECT_GT(chart(keys::error).y.range.low, 1e-5 * required(results().curves.roundingFloor));
    EXPECT_THAT(textOf("details"), says("are non-zero"));
}

TEST_F(Exploring, TheMeasuredErrorIsInSightHoweverSmall)
{
    start({"exp:n=256,v=0.4"}, Cut::ratio(0.15));
    choose("precision", "fp64");
    settle();
    const double measured = required(results().currentError()).frobenius;
    ASSERT_GT(measured, 0.0);
    ASSERT_LT(measured, 1e-10);
    EXPECT_GT(chart(keys::error).y.shareOf(measured), 0.0);
}

TEST_F(Exploring, TiesAreMarkedAndNamed)
{
    start({"ones:n=128"}, Cut::ratio(0.25));
    EXPECT_THAT(textOf("headline"), says("Keeps 100% of 64 tile products; relative error 0"));
    EXPECT_THAT(textOf("details"), says("ties lift the target of 25.0%"));
    EXPECT_EQ(seriesOf(chart(keys::validRatio), "ties").points.at(0).y, 1.0);
}

TEST_F(Exploring, TheHistogramShowsTauCuttingAllProducts)
{
    start();
    EXPECT_EQ(sumOfHeights(seriesOf(chart(keys::histogram), "all non-zero")), 1000);
    EXPECT_EQ(sumOfHeights(seriesOf(chart(keys::histogram), "kept")), 200);
    clickAt(keys::histogram, {1e-2, 5.0});
    settle();
    EXPECT_EQ(state().session.cut.kind, Cut::Kind::Threshold);
    EXPECT_NEAR(cut().threshold, 1e-2, 1e-3);
    EXPECT_EQ(sumOfHeights(seriesOf(chart(keys::histogram), "kept")), cut().validProducts);
}

TEST_F(Exploring, AMaximumErrorBelowTheRoundingFloorIsWarnedOf)
{
    start();
    choose("precision", "bf16");
    type("maxError", "1e-6");
    settle();
    EXPECT_THAT(textOf("warnings"), says("rounding in bf16 alone costs"));
}

TEST_F(Exploring, AMaximumErrorBelowTheRoundingWidensAPrecisionThatWasNotChosen)
{
    start();
    type("maxError", "1e-9");
    settle();
    EXPECT_EQ(results().settings.precision, Precision::Fp64);
    EXPECT_THAT(textOf("warnings"), says("so the precision is fp64"));
    choose("precision", "fp32");
    settle();
    EXPECT_EQ(results().settings.precision, Precision::Fp32);
    EXPECT_THAT(textOf("warnings"), says("rounding in fp32 alone costs"));
}

TEST_F(Exploring, AProductThatUnderflowsInTheDefaultPrecisionIsMeasuredInFp64)
{
    start({"exp:n=96,c=1e-25"});
    EXPECT_EQ(results().settings.precision, Precision::Fp64);
    EXPECT_GT(required(results().curves.sweep).normExact, 1e-50);
}

TEST_F(Exploring, TheSpeedUpIsMeasuredOnRequestAndNamesItsBaseline)
{
    start();
    EXPECT_TRUE(view(keys::speedup).figure().absence());
    click("remedy");
    settle();
    const Benchmark& benchmark = required(results().curves.benchmark);
    EXPECT_EQ(seriesOf(chart(keys::speedup), "over " + toQString(benchmark.denseLibrary)).points.size(),
              benchmark.points.size());
    EXPECT_EQ(chart(keys::speedup).guides.back().name, "break-even");
    EXPECT_THAT(textOf("headline"), says(" OpenBLAS"));
    EXPECT_THAT(textOf("headline"), testing::Not(says("interpolated")));

    clickAt(keys::speedupByError, {required(benchmark.points.front().errorRelative), 1.0});
    EXPECT_EQ(state().session.cut.value, benchmark.points.front().targetRatio);
    type("ratio", "33");
    settle();
    EXPECT_THAT(textOf("headline"), says("(interpolated)"));
}

TEST_F(Exploring, PinnedCurvesStayBesideTheNewOnesAndTheLegendSaysWhatDiffers)
{
    start();
    std::vector<Point> before = seriesOf(chart(keys::error), "total error").points;
    EXPECT_EQ(required(chart(keys::error).right).label, "Relative error");
    for (Point& point : before) {
        point.y *= required(results().curves.relative(1.0));
    }
    trigger("Pin Curves");
    choose("tile", "16");
    settle();
    const Chart& errors = chart(keys::error);
    EXPECT_EQ(std::ranges::find(errors.series, "tile 32", &Series::run)->points, before);
    EXPECT_NE(seriesOf(errors, "total error").points, before);
    QStringList entries;
    const Legend legend(errors, QFontMetricsF(window->font()), {300, 1000});
    const Legend cramped(errors, QFontMetricsF(window->font()), {300, 100});
    EXPECT_EQ(std::ssize(cramped.entries()), std::ranges::count(legend.entries(), false, &Legend::Entry::isOff));
    EXPECT_LT(cramped.entries().size(), legend.entries().size());
    for (const Legend::Entry& entry : legend.entries()) {
        entries << entry.text;
    }
    EXPECT_THAT(entries, testing::IsSupersetOf<QString>({"tile 16", "tile 32"}));
    EXPECT_EQ(errors.y.label, "Relative error");

    click("unpin0");
    EXPECT_THAT(chart(keys::error).series, testing::Each(testing::Field(&Series::run, QString())));
}

TEST_F(Exploring, PinsWithTheSameSettingsAreNumbered)
{
    start();
    trigger("Pin Curves");
    trigger("Pin Curves");
    choose("tile", "16");
    settle();
    for (const QString run : {"tile 16", "pin 1, tile 32", "pin 2, tile 32"}) {
        EXPECT_THAT(chart(keys::error).series, testing::Contains(testing::Field(&Series::run, run)));
    }
}

TEST_F(Exploring, HoverOverAChartGivesItsDataAndNotThePointer)
{
    start();
    const Point first = seriesOf(chart(keys::error), "skipping bound").points.front();
    movePointer(view(keys::error), pixel(keys::error, {first.x, 1.3 * first.y}));
    EXPECT_THAT(textOf("message"), testing::AllOf(says("“skipping bound”"), says(": " + numberText(first.y, 4))));
}

TEST(Numbers, ABoundIsRoundedUp)
{
    EXPECT_EQ(boundText(4.94, 2), "5");
    EXPECT_EQ(boundText(1.231e-7), "1.24e-7");
    EXPECT_EQ(boundText(0.25), "0.25");
    EXPECT_EQ(boundText(0.0), "0");
}

TEST_F(Exploring, AnExtremeThresholdKeepsNothingAndCanStillBeDrawn)
{
    start();
    clickAt(keys::workload, {1.0, 1.0});
    type("threshold", "1.7e308");
    settle();
    EXPECT_THAT(textOf("headline"), says("Keeps 0% of 1,000 tile products; relative error 1."));
    EXPECT_TRUE(std::isfinite(chart(keys::tileProducts).y.range.high));
}

TEST_F(Exploring, TheSummaryAndItsCommandCanBeCopied)
{
    start();
    trigger("Copy Summary");
    EXPECT_THAT(QGuiApplication::clipboard()->text(), says("Keeps 20.0% of 1,000 tile products; relative error "));
    trigger("Copy Command");
    EXPECT_EQ(QGuiApplication::clipboard()->text(),
              QString("spamm multiply %1 --ratio 0.2 --tile 32 --precision fp32 --backend cpu").arg(smallMatrix));
}

TEST_F(Exploring, TheSliderKeepsItsLengthInASmallWindow)
{
    start();
    for (const int width : {1440, 1150, 1024, 1440}) {
        window->resize(width, 700);
        QCoreApplication::processEvents();
        const QWidget& slider = find("ratioSlider");
        EXPECT_EQ(window->width(), width);
        EXPECT_GT(slider.width(), 80) << width;
        EXPECT_FALSE(slider.geometry().intersects(find("ratio").geometry())) << width;
    }
    EXPECT_TRUE(find("ratio").x() > find("ratioSlider").geometry().right());
}

} // namespace
} // namespace spamm::ui::test
