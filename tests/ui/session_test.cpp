#include "compute/io/streams/output_file.h"
#include "tests/support/write_file.h"
#include "tests/ui/window_fixture.h"
#include "ui/files/session_file.h"
#include "ui/model/timings.h"

#include <QMenu>
#include <QMessageBox>
#include <QPushButton>

namespace spamm::ui::test {
namespace {

class Sessions : public WindowTest {
protected:
    void save(const QString& name) const
    {
        trigger("Save Session");
        answerFileDialog(pathOf(name));
        waitFor([&] { return textOf("message").startsWith("Wrote"); });
    }

    void open(const QString& path) const
    {
        trigger("Open…");
        answerFileDialog(path);
        settle();
    }
};

constexpr const char* versionOne = ":/data/session-v1.json";

TEST_F(Sessions, ClosingAsksAboutUnsavedPins)
{
    start();
    trigger("Pin Curves");
    const auto closeAnswering = [this](QMessageBox::StandardButton answer) {
        window->close();
        find<QMessageBox>().button(answer)->click();
    };
    closeAnswering(QMessageBox::Cancel);
    EXPECT_TRUE(window->isVisible());
    closeAnswering(QMessageBox::Save);
    answerFileDialog(pathOf("kept.json"));
    waitFor([&] { return !window->isVisible(); });
    EXPECT_EQ(readSession(pathOf("kept.json")).pins.size(), 1);

    window->show();
    exploration->pin();
    closeAnswering(QMessageBox::Discard);
    EXPECT_FALSE(window->isVisible());
    EXPECT_EQ(readSession(pathOf("kept.json")).pins.size(), 1);
}

TEST_F(Sessions, OpeningOneAsksAboutUnsavedPins)
{
    start();
    save("plain.json");
    trigger("Pin Curves");
    for (const auto& [answer, pins] : {std::pair(QMessageBox::Cancel, 1), {QMessageBox::Discard, 0}}) {
        open(pathOf("plain.json"));
        find<QMessageBox>().button(answer)->click();
        settle();
        EXPECT_EQ(std::ssize(state().session.pins), pins);
    }
}

TEST_F(Sessions, TheWholeExplorationComesBack)
{
    start();
    trigger("Measure Speed-up");
    settle();
    trigger("Pin Curves");
    choose("tile", "16");
    type("maxError", "0.3");
    settle();
    scrollAt(keys::normsA, {3.0, 3.0}, 2);
    clickAt(keys::boundMap, {4.0, 5.0});
    triggerInFigureMenu(keys::normsB, "Lock Colour Range");
    const State saved = state();
    save("work.json");

    start({"ones:n=64"});
    open(pathOf("work.json"));
    EXPECT_EQ(state().session.problem, saved.session.problem);
    EXPECT_EQ(state().session.cut, saved.session.cut);
    EXPECT_EQ(state().session.view, saved.session.view);
    for (const char* key : {keys::validRatio, keys::error, keys::speedup, keys::speedupByError, keys::tileProducts}) {
        EXPECT_EQ(figureOf(key, state()), figureOf(key, saved)) << key;
    }
}

auto fieldsOf(const BenchPoint& point)
{
    const auto& [target, valid, seconds, speedup, skipping, error, threshold, stored, dropError, fastest, slowest] =
        point;
    return std::tuple(target, valid, seconds, speedup, skipping, error, threshold, stored, dropError, fastest, slowest);
}

auto fieldsOf(const Benchmark& benchmark)
{
    const auto& [device, arithmetic, library, denseSeconds, fullSeconds, points, measuring, isPartial] = benchmark;
    std::vector<decltype(fieldsOf(points.front()))> rows(points.size());
    std::ranges::transform(points, rows.begin(), [](const BenchPoint& point) { return fieldsOf(point); });
    return std::tuple(device, arithmetic, library, denseSeconds, fullSeconds, rows, measuring, isPartial);
}

TEST_F(Sessions, PinsKeepEveryFieldOfTheirBenchmarkAndTheWayItWasMeasured)
{
    start();
    type("drop", "0.5");
    choose("measure", "Probe");
    for (const bool denseFits : {true, false}) {
        script.denseFits = denseFits;
        trigger("Measure Speed-up");
        settle();
        trigger("Pin Curves");
    }
    save("work.json");
    const Session read = readSession(pathOf("work.json"));
    EXPECT_EQ(read.measuring, (Measuring{0.5, Measure::Probe}));
    ASSERT_EQ(read.pins.size(), 2);
    for (std::size_t pin = 0; pin < 2; ++pin) {
        const Curves& saved = state().session.pins[pin];
        EXPECT_EQ(fieldsOf(required(read.pins[pin].benchmark)), fieldsOf(required(saved.benchmark)));
        EXPECT_EQ(read.pins[pin].measuring, read.measuring);
        EXPECT_EQ(read.pins[pin].roundingFloor, required(saved.roundingFloor));
    }
}

TEST_F(Sessions, TellABenchmarkThatWasCutShortFromAWholeOne)
{
    start();
    trigger("Measure Speed-up");
    settle();
    const QByteArray saved = sessionJson(withTimings(state()), pathOf("work.json"));
    const auto isPartialWith = [&](const QByteArray& before, const QByteArray& after) {
        const Session read = readSession(writeText("work.json", QByteArray(saved).replace(before, after)));
        return required(required(required(read.timings).curves).benchmark).isPartial;
    };
    EXPECT_FALSE(isPartialWith("", ""));
    EXPECT_TRUE(isPartialWith(R"("partial": false)", R"("partial": true)"));
    // Older sessions have a table for a whole one.
    EXPECT_TRUE(isPartialWith(R"("advise")", R"("csv": {"bench": null}, "advise")"));
    EXPECT_FALSE(isPartialWith(R"("advise")", R"("csv": {"bench": {"name": "points"}}, "advise")"));
}

TEST_F(Sessions, VersionOneKeepsItsLayerAndItsOrderAmongTheStudies)
{
    const auto withStudies = [this](const QByteArray& studies) {
        return readSession(writeText(
            "old.json", contentsOf(versionOne).replace("\"pins\"", "\"studies\": " + studies + ", \"pins\"")));
    };
    const Session layer = withStudies(R"({"reorder": false, "truncation": true, "layer": {"input": {"file": "x.npy"},
        "weights": {"generator": "random:2x2x1x1"}, "stride": 2, "pad": 1, "mrelu_bias": null}})");
    EXPECT_EQ(layer.problem.layer, (LayerSetting{{pathOf("x.npy").toStdString(), "random:2x2x1x1", 2, 1}, {}}));
    EXPECT_TRUE(hasStudy(layer, Study::Truncation));
    const Session order = withStudies(R"({"reorder": true, "devices": {"count": 3, "split": "bands"}})");
    EXPECT_TRUE(order.problem.reorder);
    EXPECT_EQ(order.studies, (StudySettings{{}, 3, SplitKind::Bands, {}}));
    EXPECT_THAT(QString(sessionJson(order, pathOf("new.json"))).simplified(),
                testing::AllOf(says(R"("split": "bands" }, "layer": null, "reorder": true)"), says("\"version\": 2")));
}

TEST_F(Sessions, TellNoOccupiedOrbitalFromANumberThatIsNotYetEntered)
{
    const QByteArray iteration = R"("iteration": {"job": "density", "occupied": 0, "precision": null, "thresholds": [],
        "aim": {"kind": "error", "value": 1e-5}}, "pins")";
    Session session = readSession(writeText("old.json", contentsOf(versionOne).replace("\"pins\"", iteration)));
    EXPECT_EQ(required(session.iteration).occupied, std::nullopt);
    EXPECT_EQ(required(session.iteration).temperature, 0.0);
    for (const std::optional<double> occupied : {std::optional<double>(), std::optional(0.0)}) {
        session.iteration = IterationSettings{.occupied = occupied};
        const Session read = readSession(writeText("new.json", sessionJson(session, pathOf("new.json"))));
        EXPECT_EQ(required(read.iteration).occupied, occupied);
    }
}

TEST_F(Sessions, MoveWithTheirMatrices)
{
    QDir(folder.path()).mkpath("old/data");
    start({writeText("old/data/m.csv", "1,2\n3,4\n")});
    save("old/work.json");
    ASSERT_TRUE(QDir(folder.path()).rename("old", "new"));
    open(pathOf("new/work.json"));
    EXPECT_EQ(results().settings.a.text, pathOf("new/data/m.csv").toStdString());
}

TEST_F(Sessions, KeepNamesThatAreNotUtf8)
{
    const std::filesystem::path place = pathOf("").toStdString() + "/r\xE9sultats";
    const std::filesystem::path matrix = (place / "caf\xE9.csv").lexically_normal();
    std::filesystem::create_directory(place);
    writeFile(matrix, "1,2\n3,4\n");
    start({shownSource(matrix)});
    trigger("Pin Curves");
    const Session saved = state().session;
    save("work.json");
    start();
    open(pathOf("work.json"));
    EXPECT_EQ(results().settings.a.text, matrix);
    EXPECT_EQ(state().session.pins.at(0).folder, results().curves.folder);

    // No dialog of Qt lists such a session, but it can be named on the command line, and is then among the recent.
    const QString beside = shownSource(place / "\xE9t\xE9.json");
    writeFile(sourceText(beside), sessionJson(saved, beside).toStdString());
    window->documents().open({beside});
    settle();
    start();
    QMenu recent;
    window->documents().fillRecentMenu(recent);
    recent.actions().front()->trigger();
    settle();
    EXPECT_EQ(results().settings.a.text, matrix);
    std::filesystem::remove_all(place); // QTemporaryDir cannot.
}

TEST_F(Sessions, AskWhereAMissingMatrixWentAndFindItsNeighbour)
{
    QDir(folder.path()).mkpath("old");
    start({writeText("old/a.csv", "1,2\n3,4\n"), writeText("old/b.csv", "5\n6\n")});
    save("work.json");
    ASSERT_TRUE(QDir(folder.path()).rename("old", "new"));
    open(pathOf("work.json"));
    EXPECT_THAT(find<QMessageBox>().text(), says("old/a.csv"));
    QTest::mouseClick(find<QMessageBox>().defaultButton(), Qt::LeftButton);
    answerFileDialog(pathOf("new/a.csv"));
    settle();
    EXPECT_EQ(filesOf(results().settings), (QStringList{pathOf("new/a.csv"), pathOf("new/b.csv")}));
}

TEST_F(Sessions, OneThatCannotBeUsedIsRefusedByNameAndNothingIsLost)
{
    start();
    trigger("Pin Curves");
    for (const auto& [from, to, complaint] :
         {std::tuple("\"version\": 1", "\"version\": 3", "version 3, from a newer"),
          {"spamm-explorer-session", "other", "not a session"},
          {"\"tile\": 16", R"("tile": "big")", "\"tile\" must be"},
          {"\"version\": 1", "\"version\" 1", "not valid JSON: parse error at line 3"},
          {"\"tile\": 16", R"("drop": -1, "tile": 16)", "drop tolerance"}}) {
        open(writeText("bad.json", contentsOf(versionOne).replace(from, to)));
        EXPECT_THAT(textOf("notice"), testing::AllOf(says("bad.json"), says(complaint)));
        EXPECT_EQ(state().session.problem.a.text, smallMatrix);
        EXPECT_EQ(state().session.pins.size(), 1);
    }
}

TEST_F(Sessions, SavingNeverSilentlyReplacesOneThatFailedToLoad)
{
    start();
    writeText("table.csv", "not a matrix");
    const QString path = writeText("work.json", contentsOf(versionOne));
    open(path);
    click("revert");
    save("other.json");
    EXPECT_EQ(contentsOf(path), contentsOf(versionOne));
}

TEST_F(Sessions, VersionOneStillOpens)
{
    writeText("table.csv", "exported today\n10;20\n1,5;2\n3;4\n");
    open(writeText("work.json", contentsOf(versionOne)));
    ProblemSettings expected;
    expected.a.text = "exp:rows=64,cols=2";
    expected.b = {pathOf("table.csv").toStdString(),
                  {ReadOptions::Presence::Present, ReadOptions::Presence::Absent, 1, ';', true}};
    expected.tile = TileSize::T16;
    expected.precision = Precision::Fp64;
    expected.backend = BackendChoice::Cpu;
    EXPECT_EQ(results().settings, expected);
    EXPECT_EQ(results().outcome.cut, Cut::maxError(0.5));
    EXPECT_EQ(map(keys::normsA).colours.range, (Interval{0.5, 4.0}));
    EXPECT_EQ(map(keys::normsA).rows.axis.range, (Interval{0.5, 2.5}));
    EXPECT_EQ(required(map(keys::boundMap).selected), (Tile{1, 0}));
    EXPECT_THAT(chart(keys::speedup).series.at(0).run, says("Some GPU"));
    EXPECT_THAT(chart(keys::speedup).series.at(0).points, testing::ElementsAre(Point{0.1, 4.0}));
}

} // namespace
} // namespace spamm::ui::test
