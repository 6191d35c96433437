#include "tests/ui/window_fixture.h"

#include "compute/lab/ranks/run_on_ranks.h"
#include "compute/lab/ranks/share_files.h"
#include "compute/lab/records/record_file.h"
#include "compute/lab/run.h"
#include "tests/support/thread_ranks.h"
#include "ui/files/session_file.h"
#include "ui/plot/map_image.h"

#include <QMessageBox>
#include <QPushButton>
#include <QTableWidget>

#include <numeric>
#include <set>

namespace spamm::ui::test {
namespace {

using testing::AllOf;

struct Recorded : WindowTest {
    QString record(const QString& name, Request request) const
    {
        request.wanted.forRecord = true;
        Preparation preparation;
        Record found = run(request, preparation, {});
        found.device = "Faraway GPU";
        for (Record& one : found.runs) {
            one.device = found.device;
        }
        writeRecord(pathOf(name).toStdString(), found);
        return pathOf(name);
    }

    void open(const QStringList& paths) const
    {
        window->documents().open(paths);
        settle();
    }

    static ProblemSettings problemOf(const QString& source) { return {sourceFrom(source), std::nullopt, std::nullopt}; }
};

TEST_F(Recorded, ARunOnRanksShowsEachOnesRowsTimeAndTraffic)
{
    Request request{"inverse-root", problemOf("water:cells=2,matrix=overlap")};
    request.parameters = {{"error", {1e-3}}};
    request.wanted = {.forRecord = true, .noMaps = true};
    spamm::test::onRanks(3, [&](const mpi::RanksPtr& ranks) {
        ranks->call([&] {
            Record found = runOnRanks(request, ranks, {});
            writeRecordOfRanks(*ranks, pathOf("ranks.spamm").toStdString(), found, {});
        });
    });
    const std::vector<RankShare> shares = readRecord(pathOf("ranks.spamm").toStdString(), {}).front().ranks;
    start({noisyBand});
    open({pathOf("ranks.spamm")});

    EXPECT_EQ(frontFigure(state().session, Place::MapOfC), keys::rankMap);
    EXPECT_EQ(std::ranges::count(map(keys::rankMap).owners, 1), shares[1].rows / 32);
    EXPECT_EQ(seriesOf(chart(keys::rankTime), "work").points.at(4).y, shares[2].workSeconds);
    EXPECT_EQ(seriesOf(chart(keys::rankTraffic), "sent").points.front().y * (1 << 20), shares[0].sentBytes);
    ASSERT_NE(state().details.colours, nullptr);
    EXPECT_THAT(state().details.colours->values, AllOf(testing::Contains(0.0), testing::Contains(2.0)));

    open({record("alone.spamm", {"analyze", problemOf(noisyBand), Cut::ratio(0.1)})});
    EXPECT_FALSE(kindOf(keys::rankMap).isIn(state().session));
}

TEST_F(Recorded, AMixedProductShowsTheThreeArithmeticsOfAGpuApart)
{
    constexpr double threshold = 1e-9;
    Request request{"analyze", problemOf(noisyBand), Cut::threshold(threshold)};
    request.problem.precision = parsePrecision("mixed");
    request.wanted.forRecord = true;
    Preparation preparation;
    Record found = run(request, preparation, {});
    found.arithmetics = {Precision::Fp64, Precision::Fp32, Precision::Fp16};
    writeRecord(pathOf("mixed.spamm").toStdString(), found);
    start({noisyBand});
    open({pathOf("mixed.spamm")});

    const auto inkOf = [this](const QString& name) { return seriesOf(chart(keys::histogram), name).style.ink; };
    EXPECT_THAT((std::set{inkOf("in fp16"), inkOf("in fp32"), inkOf("in fp64")}), testing::SizeIs(3));

    const Grid<double> norms = cellsOf(map(keys::normsA));
    const Grid<double> bits = cellsOf(map(keys::arithmeticMap));
    for (Index i = 0; i < bits.rows(); ++i) {
        for (Index j = 0; j < bits.cols(); ++j) {
            double largest = 0.0;
            for (Index l = 0; l < norms.cols(); ++l) {
                largest = std::max(largest, norms(i, l) * norms(l, j));
            }
            double wanted = 0.0;
            for (const auto& [from, width] : {std::pair(1.0, 16.0), {0x1p9, 32.0}, {0x1p20, 64.0}}) {
                wanted = largest >= from * threshold ? width : wanted;
            }
            EXPECT_EQ(bits(i, j), wanted) << i << ", " << j;
        }
    }
    EXPECT_EQ(std::set(bits.cells().begin(), bits.cells().end()), (std::set{0.0, 16.0, 32.0, 64.0}));
    const QImage picture = mapImage(map(keys::arithmeticMap), {10, 10}, Theme{});
    for (const auto& [name, width] : {std::pair("in fp16", 16.0), {"in fp32", 32.0}, {"in fp64", 64.0}}) {
        EXPECT_EQ(pixelsOfColour(picture, Theme{}.colourOf(inkOf(name))), std::ranges::count(bits.cells(), width));
    }
}

TEST_F(Recorded, AProductIsExploredWithoutItsMatricesUntilTheyAreFound)
{
    const QString matrix = writeText("a.csv", QByteArray("1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9\n").repeated(18));
    ProblemSettings problem = problemOf(matrix);
    problem.tile = TileSize::T16;
    const QString path = record("run.spamm", {"multiply", problem, Cut::ratio(0.25)});
    QFile::rename(matrix, pathOf("moved.csv"));
    open({path});
    EXPECT_EQ(textOf("device"), "Recorded on Faraway GPU");
    EXPECT_THAT(textOf("headline"), AllOf(says("Keeps 25.0% of 8"), says("relative error")));
    type("ratio", "100");
    settle();
    EXPECT_EQ(cellsOf(map(keys::workload))(1, 1), 2.0);
    EXPECT_THAT(textOf("headline"), says("skipping error at most 0"));
    EXPECT_TRUE(required(view(keys::time).figure().absence()).needsMatrices);
    EXPECT_EQ(script.load.arrivals(), 0);

    type("relativeError", "1e-3");
    click("findMatrices");
    find<QMessageBox>().defaultButton()->click();
    answerFileDialog(pathOf("moved.csv"));
    settle();
    EXPECT_FALSE(state().isRecorded());
    EXPECT_FALSE(isShown("notice"));
    EXPECT_NE(results().currentError(), nullptr);
}

TEST_F(Recorded, SeveralOpenAsComparedRunsAndASessionKeepsThem)
{
    Request sweep{"sweep", problemOf(noisyBand)};
    sweep.moreTiles = {TileSize::T16};
    Request bench = sweep;
    bench.study = "bench";
    bench.parameters["errors"] = {1e-2, 1e-4};
    open({record("sweep.spamm", sweep), record("bench.spamm", bench)});
    for (int opening = 0; opening < 2; ++opening) {
        ASSERT_EQ(state().session.pins.size(), 1);
        EXPECT_EQ(chart(keys::time).series.at(1).run, "tile 16");
        EXPECT_EQ(chart(keys::time).series.at(1).points.size(), 2);
        EXPECT_EQ(seriesOf(chart(keys::error), "total error").points.size(), 16);
        EXPECT_TRUE(exportableFigures(state()).contains(keys::speedup));
        EXPECT_FALSE(window->documents().hasUnsavedMeasurements());
        open({writeText("session.json", sessionJson(state().session, pathOf("session.json")))});
    }
    open({writeText("broken.spamm", contentsOf(pathOf("bench.spamm")).left(900))});
    EXPECT_THAT(textOf("notice"), says("broken.spamm"));
    click("revert");
    EXPECT_TRUE(state().isCurrent());
    EXPECT_EQ(state().session.records.size(), 2);
}

TEST_F(Recorded, AnIterationShowsItsStepsAndTheirMaps)
{
    open({record("density.spamm",
                 {"density", problemOf("water:cells=1"), std::nullopt, {}, {{"occupied", {128}}, {"error", {1e-4}}}})});
    EXPECT_THAT(textOf("headline"), says("1e-4 was promised"));
    EXPECT_THAT(textOf("details"), says("Band energy"));
    EXPECT_EQ(chart(keys::stepTime).series.front().points.size(), required(state().iteration).steps.size());
    const Grid<double> workload = cellsOf(map(keys::stepWorkload));
    EXPECT_EQ(std::reduce(workload.cells().begin(), workload.cells().end()),
              required(state().iteration).steps.back().validProducts);
    EXPECT_FALSE(action("Save Result…").isEnabled());
    EXPECT_EQ(script.multiply.arrivals(), 0);
}

TEST_F(Recorded, AnIterationKeepsItsTemperatureAndItsFractionOfAnOrbital)
{
    const decltype(Request::parameters) warm{{"occupied", {120.5}}, {"temperature", {0.01}}, {"error", {1e-4}}};
    open({record("warm.spamm", {"density", problemOf("graphene:cells=1"), std::nullopt, {}, warm})});
    EXPECT_EQ(textOf("occupied"), "120.5");
    EXPECT_EQ(textOf("temperature"), "0.01");
    EXPECT_THAT(textOf("details"), testing::AllOf(says("μ = 0."), says("entropy")));
    EXPECT_EQ(chart(keys::occupation).series.front().name, "f at kT = 0.01");
    EXPECT_EQ(chart(keys::stepTime).phases.back().name, "Fermi series");
}

TEST_F(Recorded, EachOfItsSettingsCanBeChosenAndTheChartsKeepThemAll)
{
    const QString matrix = writeText("a.csv", QByteArray("1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9\n").repeated(18));
    Request sweep{"sweep", problemOf(matrix)};
    sweep.moreTiles = {TileSize::T16};
    open({record("sweep.spamm", sweep)});
    QFile::remove(matrix);
    ASSERT_EQ(map(keys::normsA).values.rows(), 1);

    choose("tile", "16 × 16");
    settle();
    for (int opening = 0; opening < 2; ++opening) {
        EXPECT_FALSE(isShown("notice"));
        EXPECT_EQ(map(keys::normsA).values.rows(), 2);
        ASSERT_EQ(state().session.pins.size(), 1);
        EXPECT_EQ(state().session.pins.front().tile, TileSize::T32);
        EXPECT_FALSE(window->documents().hasUnsavedMeasurements());
        open({writeText("session.json", sessionJson(state().session, pathOf("session.json")))});
    }
    choose("tile", "64 × 64");
    settle();
    EXPECT_THAT(textOf("notice"), AllOf(says("does not hold these settings"), says("a.csv")));
    EXPECT_TRUE(isShown("findMatrices"));
    choose("tile", "32 × 32");
    settle();
    EXPECT_TRUE(state().isCurrent());
    EXPECT_EQ(state().session.pins.at(0).tile, TileSize::T16);

    click("unpin0");
    choose("tile", "16 × 16");
    settle();
    EXPECT_EQ(state().session.pins.at(0).tile, TileSize::T32);
    open({pathOf("sweep.spamm")});
    EXPECT_EQ(state().session.pins.size(), 1);
}

TEST_F(Recorded, ATypedErrorGoesToTheCheapestTimedCutThatMeetsIt)
{
    Request bench{"bench", problemOf(noisyBand), std::nullopt, {}, {{"errors", {1e-2, 1e-3, 1e-5}}}};
    bench.moreTiles = {TileSize::T16};
    open({record("bench.spamm", bench)});
    EXPECT_THAT(textOf("relativeError").toDouble(), AllOf(testing::Gt(2e-5), testing::Le(1e-3)));
    type("relativeError", "2e-5");
    for (const char* tile : {"32 × 32", "16 × 16"}) {
        choose("tile", tile);
        settle();
        const BenchPoint& timed = required(results().curves.benchmark).points.at(2);
        EXPECT_EQ(cut().threshold, timed.threshold);
        EXPECT_THAT(textOf("product"), says(QString("C stores %1 tiles").arg(timed.storedTiles)));
    }
    type("relativeError", "1e-14");
    EXPECT_TRUE(isShown("findMatrices"));
}

TEST_F(Recorded, EachOpensOnWhatItHolds)
{
    open({record("advice.spamm", {"advise", problemOf(noisyBand), Cut::error(1e-4)})});
    EXPECT_GT(find<QTableWidget>("candidates").rowCount(), 0);

    open({record("scale.spamm", {"scale", problemOf(noisyBand), Cut::error(1e-4), {}, {{"sizes", {100, 300}}}})});
    EXPECT_EQ(required(state().session.studies.scaling).sizes, (std::vector{100.0, 300.0}));

    open({record("split.spamm", {"split", problemOf(noisyBand), Cut::ratio(0.2), {}, {{"count", {3}}}})});
    EXPECT_EQ(map(keys::deviceMap).devices, 3);

    ProblemSettings layer = problemOf(noisyBand);
    layer.layer = LayerSetting{{"relu:1x16x12x12", "random:40x16x3x3", 1, 1}, 0.0};
    open({record("conv.spamm", {"conv", layer, Cut::ratio(0.5)})});
    EXPECT_THAT(textOf("headline"), AllOf(says("before MReLU"), says("after it")));

    const decltype(Request::parameters) compared{{"occupied", {128}}, {"thresholds", {1e-5, 1e-7}}};
    open({record("density.spamm", {"density", problemOf("water:cells=1"), std::nullopt, {}, compared})});
    EXPECT_EQ(frontFigure(state().session, Place::Speed), keys::errorByThreshold);
}

TEST_F(Recorded, OtherMatricesThanItsOwnArePointedOut)
{
    open({record("run.spamm", {"analyze", problemOf(writeText("a.csv", "1,2\n3,4\n")), Cut::ratio(1.0)})});
    writeText("a.csv", "1,2\n3,5\n");
    window->documents().findMatrices();
    settle();
    EXPECT_FALSE(state().isRecorded());
    EXPECT_THAT(textOf("notice"), says("not the matrices of the record"));
}

} // namespace
} // namespace spamm::ui::test
