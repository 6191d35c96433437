#include "tests/ui/window_fixture.h"

#include "ui/figures/chart_setting.h"
#include "ui/files/session_file.h"
#include "ui/model/timings.h"
#include "ui/plot/map_image.h"
#include "ui/plot/ticks.h"
#include "ui/widgets/figure_panel.h"

#include <QCheckBox>
#include <QDir>
#include <QJsonDocument>
#include <QJsonObject>
#include <QLineEdit>
#include <QListWidget>
#include <QProcess>
#include <QSpinBox>
#include <QTabBar>

#include <random>
#include <set>

namespace spamm::ui::test {
namespace {

using testing::ElementsAre;

QStringList legendOf(const Figure& figure)
{
    QStringList texts;
    const Legend legend(required(figure.chart()), QFontMetricsF(QFont()), {2000, 2000});
    for (const Legend::Entry& entry : legend.entries()) {
        texts << entry.text;
    }
    return texts;
}

struct Publishing : WindowTest {
    void clickLegend(const QString& key, const QString& name) const
    {
        FigureView& figure = view(key);
        const auto entry = std::ranges::find(figure.legend().entries(), name, &Legend::Entry::name);
        QTest::mouseClick(&figure, Qt::LeftButton, {}, entry->rect.center().toPoint());
        settle();
    }

    void reopen() const
    {
        window->documents().open({writeText("kept.json", sessionJson(withTimings(state()), pathOf("kept.json")))});
        settle();
    }
};

TEST_F(Publishing, FourSettingsAreComparedInOneColumnAndDifferInMarkAndDashes)
{
    start({noisyBand});
    trigger("Compare Settings…");
    find<QDialog>().accept();
    settle();
    const Figure figure = forPrint(view(keys::time).figure(), {});
    EXPECT_THAT(legendOf(figure),
                ElementsAre("tile 32, fp32", "tile 16, fp32", "tile 16, fp64", "tile 32, fp64", says("OpenBLAS")));
    std::set<Mark> marks;
    std::set<Line> lines;
    for (const Series& series : chart(keys::time).series) {
        marks.insert(series.style.mark);
        lines.insert(series.style.line);
        for (std::size_t index = 0; index < series.spread.size(); ++index) {
            EXPECT_THAT(series.points[index].y,
                        testing::AllOf(testing::Ge(series.spread[index].low), testing::Le(series.spread[index].high)));
        }
    }
    EXPECT_EQ(marks.size(), 5);
    EXPECT_EQ(lines.size(), 5);
    const std::vector<Point>& fine = chart(keys::time).series.at(2).points;
    for (const double error : state().session.studies.timedErrors) {
        EXPECT_TRUE(std::ranges::any_of(fine, [=](Point point) { return point.x > error / 3 && point.x < 3 * error; }))
            << error;
    }

    // Rounding parts the precisions.
    const Figure errors = forPrint(view(keys::error).figure(), {});
    EXPECT_EQ(required(errors.chart()).y.label, "Relative error");
    EXPECT_GT(required(errors.chart()).series.at(1).points.back().y, 1e-8);
    EXPECT_LT(required(errors.chart()).series.at(2).points.back().y, 1e-14);

    triggerInFigureMenu(keys::time, "Export Figure…");
    choose("preset", "One journal column");
    find<QDialog>().accept();
    EXPECT_THAT(saveAs("time.pdf").toStdString(), testing::HasSubstr("/MediaBox [0 0 241"));
}

TEST_F(Publishing, TimedPointsAreDrawnAsTheyArrive)
{
    start({noisyBand});
    std::set<std::size_t> counts;
    QObject::connect(exploration.get(), &Exploration::changed, window.get(), [&] {
        if (state().asked.contains("bench") && results().curves.benchmark) {
            counts.insert(required(results().curves.benchmark).points.size());
        }
    });
    trigger("Measure Speed-up");
    settle();
    EXPECT_EQ(counts.size(), required(results().curves.benchmark).points.size());
    EXPECT_THAT(copiedCommand(), says("&& spamm bench"));
    exploration->disconnect(window.get());
}

TEST_F(Publishing, ASessionKeepsItsTimingsAndAllThatWasChosenOfTheFigures)
{
    start({noisyBand});
    trigger("Measure Speed-up");
    settle();
    EXPECT_TRUE(window->documents().hasUnsavedMeasurements());
    clickLegend(keys::error, "skipping bound");
    clickLegend(keys::error, "skipping error");
    const Interval before = chart(keys::error).y.range;
    scrollAt(keys::error, {0.2, 1e-2}, 3);
    EXPECT_GT(chart(keys::error).y.range.low, before.low);
    trigger("Export Figures as One Sheet…");
    auto& panels = find<QListWidget>("panels");
    for (int row = 0; row < panels.count(); ++row) {
        const QString key = panels.item(row)->data(Qt::UserRole).toString();
        panels.item(row)->setCheckState(key == keys::error || key == keys::time ? Qt::Checked : Qt::Unchecked);
    }
    find<QSpinBox>("columns").setValue(1);
    find<QDialog>().accept();
    saveAs("sheet.png");
    triggerInFigureMenu(keys::error, "Enlarge");
    settle();
    const Figure errors = view(keys::error).figure();
    const Figure times = figureOf(keys::time, state());

    const QByteArray saved = sessionJson(withTimings(state()), pathOf("kept.json"));
    start({smallMatrix});
    window->documents().open({writeText("kept.json", saved)});
    settle();
    EXPECT_EQ(view(keys::error).figure(), errors);
    EXPECT_EQ(figureOf(keys::time, state()), times);
    EXPECT_FALSE(window->documents().hasUnsavedMeasurements());
    EXPECT_GT(view(keys::error).width(), 1300);
    EXPECT_THAT(legendOf(forPrint(errors, {})),
                testing::AllOf(testing::Contains("skipping error"), testing::Not(testing::Contains("skipping bound"))));
    const Page sheet = pageOf(sheetFigures(state()), state());
    EXPECT_EQ(sheet.figures.size(), 2);
    EXPECT_GT(sheet.millimetres.height(), sheet.millimetres.width());
    EXPECT_THAT(FolderReport("out", state(), {}).names(),
                testing::IsSupersetOf({"time.pdf", "speedup.png", "bench.csv", "sheet.pdf"}));

    window->documents().open({writeText("other.json", QByteArray(saved).replace("v=0.9,", "v=0.8,"))});
    settle();
    EXPECT_FALSE(results().curves.benchmark.has_value());
    EXPECT_EQ(state().session.pins.size(), 1);
}

TEST_F(Publishing, FilesOfOneNameAreToldApartByTheirFoldersAndCanBeNamed)
{
    QDir(folder.path()).mkpath("one/x");
    QDir(folder.path()).mkpath("two/x");
    start({writeText("one/x/a.csv", "1,2\n3,4\n")});
    trigger("Pin Curves");
    window->documents().open({writeText("two/x/a.csv", "10,20\n30,41\n")});
    settle();
    EXPECT_THAT(legendOf(view(keys::error).figure()), testing::IsSupersetOf({"two/x/a.csv", "one/x/a.csv"}));
    EXPECT_EQ(chart(keys::error).y.label, "Relative error");
    type("pinName0", "before");
    type("runName", "after");
    reopen();
    EXPECT_THAT(legendOf(view(keys::error).figure()), testing::IsSupersetOf({"before", "after"}));
}

TEST_F(Publishing, ANameThatDoesNotFitEndsInAnEllipsis)
{
    start();
    trigger("Pin Curves");
    QApplication::processEvents();
    auto& name = find<QLineEdit>("pinName0");
    const QString tooLong(100, 'm');
    const auto pictureOf = [&](const QString& text) {
        exploration->edit({"Rename"}, [&](Session& session) { session.pins.at(0).name = text; });
        return name.grab().toImage();
    };
    const QString shortened = name.fontMetrics().elidedText(tooLong, Qt::ElideRight, name.width() - 6);
    const QImage ofShortened = pictureOf(shortened);
    EXPECT_EQ(pictureOf(tooLong), ofShortened);
    EXPECT_EQ(name.text(), tooLong);
}

TEST_F(Publishing, TheCopiedCommandReproducesTheWindowOverRandomSettings)
{
    std::mt19937 random(11); // NOLINT(bugprone-random-generator-seed): the cases must repeat
    QByteArray table;
    for (int row = 0; row <= 70; ++row) {
        for (int col = 0; col < 70; ++col) {
            table += QByteArray::number(std::pow(0.7, std::abs(row - col)) * (1 + static_cast<int>(random() % 9))) +
                     (col < 69 ? "," : "\n");
        }
    }
    SourceSetting skipped = sourceFrom(writeText("long table.csv", table));
    skipped.read.skipLines = 1;
    const SourceSetting plain = sourceFrom(writeText("plain.csv", table.mid(table.indexOf('\n') + 1)));
    const std::array sources{skipped, plain, sourceFrom("exp:n=70,v=0.7,noise=0.5")};
    const std::array cuts{Cut::ratio(0.3), Cut::threshold(0.02), Cut::maxError(0.5), Cut::error(0.02)};
    const auto any = [&](const auto& choices) { return choices.at(random() % choices.size()); };
    for (int round = 0; round < 12; ++round) {
        Session session;
        session.problem = {any(sources), round % 4 == 0 ? std::nullopt : std::optional(any(sources)), std::nullopt,
                           random() % 2 == 0, any(std::array{TileSize::T16, TileSize::T32})};
        session.problem.precision = parsePrecision(precisionNames().at(round % 6).toStdString());
        session.cut = any(cuts);
        session.measuring = {any(std::array{0.0, 0.01}), any(std::array{Measure::Exact, Measure::Probe})};
        exploration->open(session);
        settle();
        const QString command = copiedCommand();
        QProcess shell;
        shell.start("sh", {"-c", QCoreApplication::applicationDirPath() + '/' + command + " --json"});
        shell.waitForFinished();
        const QJsonObject report = QJsonDocument::fromJson(shell.readAllStandardOutput()).object();
        EXPECT_EQ(report["threshold"].toDouble(-1), cut().threshold)
            << command << shell.readAllStandardError().toStdString();
        EXPECT_EQ(report["error_frobenius"].toDouble(-1), required(results().currentError()).frobenius) << command;
    }
}

TEST_F(Publishing, ANarrowBandIsDrawnAlongTheDiagonalAndCanStillBePicked)
{
    start({"exp:n=32768,v=0.3"}, Cut::threshold(1e-3));
    const Map& workload = map(keys::workload);
    ASSERT_TRUE(workload.alongDiagonal);
    const Index reach = results().a.norms.reach();
    const QImage image = mapImage(workload, {static_cast<int>(2 * reach + 1), 4}, Theme{});
    for (Index offset = -reach; offset <= reach; ++offset) {
        EXPECT_EQ(image.pixel(static_cast<int>(offset + reach), 2) != Theme{}.zero().rgb(),
                  workload.values.at(500, 500 + offset) > 0.0);
    }
    clickAt(keys::workload, {-1.0, 500.0});
    const Tile tile = required(state().session.view.selected);
    EXPECT_EQ(tile.col, tile.row - 1);
    EXPECT_EQ(seriesOf(chart(keys::decay), "largest").points.at(1), (Point{1.0, results().a.norms.at(0, 1)}));
    triggerInFigureMenu(keys::normsA, "Along the Diagonal");
    EXPECT_FALSE(map(keys::workload).alongDiagonal);

    // The corners of a periodic system are beside its diagonal.
    std::vector<RowCells<double>> ring(9);
    ring[0].add(8, 1.0);
    ring[7].add(0, 1.0);
    EXPECT_EQ(TileMap::of(SparseGrid<double>(ring, 9)).reach(), 2);
}

TEST_F(Publishing, MessagesMoveNothingAndOldResultsStayVeiledAfterARetry)
{
    start({noisyBand});
    const auto places = [this] {
        QList<QRect> all;
        for (const FigurePanel* panel : window->findChildren<FigurePanel*>()) {
            all << QRect(panel->mapTo(window.get(), QPoint()), panel->size());
        }
        return all;
    };
    const QList<QRect> before = places();
    choose("precision", "fp16");
    settle();
    EXPECT_TRUE(isShown("warnings"));
    EXPECT_EQ(places(), before);
    window->documents().open({pathOf("missing.mtx")});
    settle();
    trigger("Resume");
    settle();
    EXPECT_TRUE(isShown("notice"));
    EXPECT_EQ(places(), before);
    EXPECT_EQ(view(keys::workload).figure().outdated, "Earlier settings");
    EXPECT_THAT(textOf("headline"), says("Earlier settings"));
}

TEST(Wording, NoTwoTabsOfAJobHaveOneNameAndNoPercentHasAnExponentOfZero)
{
    for (const bool iterates : {false, true}) {
        QStringList tabs;
        for (const FigureKind& kind : catalogue()) {
            if (iterates ? kind.buildForIteration != nullptr : kind.build != nullptr) {
                tabs << kind.tab;
            }
        }
        EXPECT_EQ(tabs.removeDuplicates(), 0);
    }
    EXPECT_THAT(ticksOf({{}, {1e-8, 1.0}, true, Axis::Format::Percent}, 4).labels,
                ElementsAre("10⁻⁶%", "10⁻⁴%", "0.01%", "1%", "100%"));
}

TEST(ForPrint, ARunThatIsRenamedInOneFigureIsSoInAllButACurveIsNot)
{
    Chart chart;
    chart.series = {{"total", {}, {{1.0, 1.0}}, false, "tile 16"}};
    PageSettings page;
    page.texts[keys::time] = {{"tile 16", "ours"}, {"total", "sum"}};
    const Figure printed = forPrint({{}, chart, {}}, page, keys::error);
    EXPECT_THAT(textsOf(printed), testing::AllOf(testing::Contains("ours"), testing::Not(testing::Contains("sum"))));
}

} // namespace
} // namespace spamm::ui::test
