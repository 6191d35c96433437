#include "tests/ui/window_fixture.h"

#include "ui/files/chart_csv.h"
#include "ui/plot/legend.h"
#include "ui/plot/marks.h"
#include "ui/text/summary.h"

namespace spamm::ui::test {
namespace {

struct Timed : WindowTest {
    /// One of the present curves, with a single point and this dense time.
    Curves runWith(Precision precision, TileSize tile, double denseSeconds) const
    {
        Curves run = results().curves;
        run.precision = precision;
        run.tile = tile;
        run.roundingFloor.reset();
        const BenchPoint point{.targetRatio = cut().validRatio,
                               .validRatio = cut().validRatio,
                               .seconds = 0.5,
                               .speedup = denseSeconds / 0.5,
                               .errorRelative = 1e-4};
        run.benchmark = Benchmark{"device", "fp32", "BLAS", denseSeconds, 3.0, {point}};
        return run;
    }

    State stateWith(const Curves& present, const Curves& pin) const
    {
        State timed = state();
        Results own = results();
        own.curves = present;
        timed.results = own;
        timed.session.pins = {pin};
        return timed;
    }
};

TEST_F(Timed, TimingsComeBackWithTheirSettings)
{
    start();
    trigger("Measure Speed-up");
    settle();
    const double seconds = required(results().curves.benchmark).points.front().seconds;
    choose("precision", "fp64");
    settle();
    EXPECT_FALSE(results().curves.benchmark);
    choose("precision", "fp32");
    settle();
    EXPECT_EQ(required(results().curves.benchmark).points.front().seconds, seconds);
}

TEST_F(Timed, TimingsOfAFileThatHasChangedStayAway)
{
    const auto write = [this](const QByteArray& farOut) {
        const QByteArray near = QByteArray("1,").repeated(32);
        const QByteArray far = (farOut + ',').repeated(32);
        return writeText("a.csv",
                         ((near + far).chopped(1) + '\n').repeated(32) + ((far + near).chopped(1) + '\n').repeated(32));
    };
    start({write("1e-6")});
    trigger("Measure Speed-up");
    settle();
    ASSERT_TRUE(results().curves.benchmark);
    choose("tile", "64 × 64");
    settle();
    write("1.5e-2");
    choose("tile", "32 × 32");
    settle();
    EXPECT_GT(results().a.norms.at(0, 1), 0.1);
    EXPECT_FALSE(results().curves.benchmark);
}

TEST_F(Timed, AComparisonOfThresholdsComesBackWithItsSettings)
{
    start({"water:cells=1"});
    choose("job", "Density matrix");
    settle();
    exploration->ask("thresholds");
    settle();
    const std::vector<Point> errors = chart(keys::errorByTime).series.front().points;
    choose("tile", "64 × 64");
    settle();
    EXPECT_FALSE(required(state().iteration).sweep);
    choose("tile", "32 × 32");
    settle();
    EXPECT_EQ(chart(keys::errorByTime).series.front().points, errors);
    EXPECT_THAT(copiedCommand(), says("--thresholds"));
}

TEST_F(Timed, RunsOfOneDenseCallShareItsBestTimeEverywhere)
{
    start();
    const State timed =
        stateWith(runWith(Precision::Fp32, TileSize::T32, 8.0), runWith(Precision::Fp32, TileSize::T16, 2.0));
    EXPECT_THAT(summaryOf(timed).headline, says("4× faster"));
    const Figure speedups = figureOf(keys::speedup, timed);
    for (const Series& series : required(speedups.chart()).series) {
        EXPECT_EQ(series.points.at(0).y, 4.0);
    }
    const Figure times = figureOf(keys::time, timed);
    const QStringList lines = QString(chartCsv(required(times.chart()))).split('\n');
    EXPECT_EQ(lines.filter("BLAS"), QStringList("\"dense, fp32\",BLAS,,2"));
}

TEST_F(Timed, ASharedDenseTimeComesWithItsName)
{
    start();
    Curves faster = runWith(Precision::Fp32, TileSize::T16, 2.0);
    Benchmark renamed = required(faster.benchmark);
    renamed.denseLibrary = "our own dense product";
    faster.benchmark = renamed;
    const State timed = stateWith(runWith(Precision::Fp32, TileSize::T32, 8.0), faster);
    EXPECT_THAT(summaryOf(timed).headline, says("4× faster than our own dense product"));
    const Figure speedups = figureOf(keys::speedup, timed);
    for (const Series& series : required(speedups.chart()).series) {
        EXPECT_EQ(series.name, "over our own dense product");
    }
}

TEST_F(Timed, LevelsOfOneNameHaveOneEntryInTheLegend)
{
    Chart chart;
    Series level{"a dense call with a long name", {}, {{0.0, 0.5}}, false, {}};
    level.tag = "dense";
    chart.series.assign(3, level);
    const auto height = [&] { return Legend(chart, QFontMetricsF(QFont()), {300, 300}).height(); };
    const double ofOne = height();
    chart.series[1].style.ink = Ink::Pin1;
    chart.series[2].style.ink = Ink::Pin2;
    EXPECT_EQ(height(), ofOne);
}

TEST_F(Timed, TheTagsOfCloseLevelsDoNotOverlap)
{
    const auto inkOfTags = [](int levels) {
        Chart chart;
        Series level{{}, {}, {{0.0, 0.5}}, false, {}};
        level.tag = "dense";
        chart.series.assign(levels, level);
        QImage image(400, 200, QImage::Format_RGB32);
        image.fill(Qt::white);
        QPainter painter(&image);
        paintMarks(painter, chart, image.rect(), Theme{});
        painter.end();
        return image.width() * image.height() - pixelsOfColour(image, Qt::white);
    };
    EXPECT_GT(inkOfTags(1), 0);
    EXPECT_GT(inkOfTags(4), 3.5 * inkOfTags(1));
}

} // namespace
} // namespace spamm::ui::test
