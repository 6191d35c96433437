#include "tests/ui/window_fixture.h"

#include <QProcess>
#include <nlohmann/json.hpp>

namespace spamm::ui::test {
namespace {

using testing::AllOf;
using testing::Not;

class Measurements : public WindowTest {
protected:
    /// What `spamm`, which lies beside the tests, answers to the copied command.
    nlohmann::json answerToCopiedCommand(const QString& more = {}) const
    {
        QProcess shell;
        shell.setWorkingDirectory(QCoreApplication::applicationDirPath());
        shell.start("sh", {"-c", "./" + copiedCommand() + " --json " + more});
        shell.waitForFinished(-1);
        return nlohmann::json::parse(shell.readAllStandardOutput().toStdString());
    }
};

TEST_F(Measurements, ADropToleranceRemovesTilesAndTheSummaryTellsWhatThatCosts)
{
    // Each of the four tiles of C has the norm 32 × 64.
    start({"ones:n=64"}, Cut::ratio(1.0));
    EXPECT_THAT(textOf("product"), AllOf(says("C stores 4 tiles; a single run took "), says("; peak memory ")));
    type("drop", "2049");
    settle();
    EXPECT_THAT(textOf("product"), says("C stores 0 tiles; absolute drop error 4096 from the tiles below 2049"));
    EXPECT_THAT(textOf("details"), says("measured 4096; rounding floor 0."));
    EXPECT_EQ(script.curve.arrivals(), 1);

    type("drop", "-1");
    EXPECT_THAT(textOf("notice"), says("not negative"));
    EXPECT_EQ(textOf("drop"), "2049");
}

TEST_F(Measurements, AProbesErrorsAreLabelledAsEstimates)
{
    start();
    const double exact = required(results().currentError()).frobenius;
    choose("measure", "Probe");
    settle();
    EXPECT_THAT(textOf("headline"), says("estimated relative error"));
    EXPECT_THAT(textOf("details"), AllOf(says("; estimated 3."), says("estimated rounding floor")));
    const double estimate = seriesOf(chart(keys::error), "estimated error").points.at(0).y;
    EXPECT_NE(estimate, exact);
    EXPECT_NEAR(estimate / exact, 1.0, 0.3);
    EXPECT_THAT(textOf("reason", &view(keys::errorMap)), says("exact"));
}

TEST_F(Measurements, WithoutMeasuringTheProductStillShowsItsSize)
{
    start();
    choose("measure", "None");
    settle();
    EXPECT_THAT(textOf("headline"), says("skipping error at most"));
    EXPECT_THAT(textOf("details"), AllOf(Not(says("measured")), Not(says("floor"))));
    EXPECT_THAT(textOf("product"), says("C stores"));
}

TEST_F(Measurements, AnotherWayOfMeasuringIsTriedAfterOneHasFailed)
{
    script.multiply.failWith(std::make_exception_ptr(MemoryError("no room for the reference")));
    start();
    EXPECT_THAT(textOf("notice"), says("no room"));
    script.multiply.failWith(nullptr);
    choose("measure", "Probe");
    settle();
    EXPECT_FALSE(isShown("notice"));
    EXPECT_THAT(textOf("headline"), says("estimated relative error"));
}

TEST_F(Measurements, ALayerIsAlwaysMeasuredExactly)
{
    start();
    choose("measure", "Probe");
    ProblemSettings problem = state().session.problem;
    problem.layer = {{"relu:1x8x8x8", "random:8x8x3x3"}, 0.0};
    exploration->setProblem(problem);
    settle();
    EXPECT_FALSE(find("measure").isEnabled());
    EXPECT_GT(map(keys::errorMap).values.rows(), 0);
    EXPECT_THAT(copiedCommand(), Not(says("--measure")));
}

TEST_F(Measurements, TheCopiedCommandGivesTheWindowsFigures)
{
    start();
    type("drop", "3");
    choose("measure", "Probe");
    settle();
    const nlohmann::json answer = answerToCopiedCommand();
    EXPECT_EQ(answer["threshold"], cut().threshold);
    EXPECT_GT(answer["drop_error"], 0.0);
    EXPECT_EQ(answer["stored_tiles"], required(results().currentProduct()).figures.storedTiles);
    EXPECT_DOUBLE_EQ(answer["error_frobenius"], required(results().currentError()).frobenius);
}

TEST_F(Measurements, TheCopiedCommandPicksTheWindowsOrderAtEveryCut)
{
    script.load.close();
    trigger("Water Density Matrix");
    trigger("Reordering");
    waitFor([&] { return state().results && results().given; });
    click("table");
    const QByteArray order = saveAs("window.csv");
    for (const Cut chosen : {Cut::ratio(0.001), Cut::threshold(1e-3), Cut::maxError(1e-4)}) {
        exploration->setCut(chosen);
        waitFor([&] { return results().outcome.cut == chosen; });
        EXPECT_EQ(answerToCopiedCommand("--permutation " + pathOf("command.csv"))["valid_products"],
                  cut().validProducts);
        EXPECT_EQ(contentsOf(pathOf("command.csv")), order);
    }
}

TEST_F(Measurements, ABenchmarkWithoutADenseTimeShowsTheGainFromSkippingAndSaysWhy)
{
    script.denseFits = false;
    start();
    trigger("Measure Speed-up");
    trigger("Truncation");
    trigger("Measure Truncation");
    settle();
    const Series& curve = chart(keys::speedup).series.at(0);
    EXPECT_THAT(curve.name, says("dense does not fit"));
    EXPECT_EQ(curve.points.at(0).y, required(results().curves.benchmark).points.at(0).skippingSpeedup);
    EXPECT_EQ(chart(keys::speedup).y.label, "Speed-up from skipping");
    EXPECT_THAT(textOf("headline"), says("than without skipping (the dense product does not fit)"));
    EXPECT_THAT(chart("truncation-by-time").guides, testing::IsEmpty());

    type("drop", "1");
    EXPECT_FALSE(results().curves.benchmark);
}

} // namespace
} // namespace spamm::ui::test
