#include "compute/io/open_source.h"
#include "tests/ui/window_fixture.h"
#include "ui/files/session_file.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QSlider>

#include <cmath>
#include <numeric>

namespace spamm::ui::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;

class Iteration : public WindowTest {
protected:
    void startDensity()
    {
        start({"water:cells=3x1x1"});
        choose("job", "Density matrix");
        settle();
    }

    const IterationResults& iteration() const { return required(state().iteration); }
    const IterationOutcome& outcome() const { return *required(iteration().finished.get()).outcome; }

    std::size_t pointsOf(const QString& key, const QString& name) const
    {
        std::size_t points = 0;
        for (const Series& series : chart(key).series) {
            points += series.name == name ? series.points.size() : 0;
        }
        return points;
    }

    /// Those of the last attempt.
    QStringList phases() const
    {
        QStringList names;
        for (const Phase& phase : chart(keys::stepWork).phases) {
            if (iteration().steps.at(std::llround(phase.range.low - 0.5)).attempt == iteration().steps.back().attempt) {
                names << phase.name;
            }
        }
        return names;
    }
};

TEST_F(Iteration, TakesThePlaceOfTheProductAndGivesItBack)
{
    startDensity();
    EXPECT_EQ(textOf("occupied"), "384");
    EXPECT_THAT(textOf("headline"), AllOf(says("Density matrix in"), says("1e-5 was promised")));
    EXPECT_THAT(textOf("details"), AllOf(says("Band energy -"), says("gap about 0.")));
    EXPECT_FALSE(isShown("ratioSlider") || isShown("drop") || action("Truncation").isEnabled());

    choose("job", "Inverse square root");
    settle();
    EXPECT_THAT(textOf("headline"), says("Inverse root in"));
    EXPECT_FALSE(isShown("sourceB") || isShown("occupied") || isShown("temperature"));
    EXPECT_FALSE(kindOf(keys::occupation).isIn(state().session));

    choose("job", "One product, A·B");
    settle();
    EXPECT_FALSE(state().iteration || isShown("stepSlider"));
    EXPECT_EQ(map(keys::workload).values.rows(), 18);
}

TEST_F(Iteration, DrawsItsStepsAsTheyArriveAndStartsAgainAfterACancel)
{
    start({"water:cells=3x1x1"});
    script.multiply.close();
    choose("job", "Density matrix");
    for (const std::size_t steps : {1U, 2U}) {
        waitFor([&] { return script.multiply.waiting() == 1; });
        script.multiply.letOneThrough();
        waitFor([&] {
            return state().iteration && iteration().maps && iteration().maps->number == std::ssize(iteration().steps) &&
                   iteration().steps.size() == steps;
        });
        EXPECT_EQ(pointsOf(keys::stepWork, "valid products"), steps);
    }
    EXPECT_THAT(textOf("headline"), says("not finished"));
    EXPECT_FALSE(action("Save Result…").isEnabled());
    trigger("Cancel");
    script.multiply.open();
    trigger("Resume");
    settle();
    EXPECT_EQ(pointsOf(keys::stepTime, "time in ms"), outcome().steps.size());
}

TEST_F(Iteration, ShowsTheMapsOfAnyStepWithItsTiles)
{
    startDensity();
    type("errorAim", "1e-3");
    settle();
    auto& slider = find<QSlider>("stepSlider");
    ASSERT_EQ(slider.maximum(), std::ssize(outcome().steps));
    for (const int number : {1, slider.maximum() - 5}) {
        slider.setValue(number);
        settle();
        const Grid<double> workload = cellsOf(map(keys::stepWorkload));
        EXPECT_EQ(std::reduce(workload.cells().begin(), workload.cells().end()),
                  outcome().steps[number - 1].validProducts);
    }
    EXPECT_THAT(textOf("formula"), says("X ←"));
    clickAt(keys::stepWorkload, {9, 2});
    EXPECT_EQ(std::ssize(seriesOf(chart(keys::tileProducts), "kept").points), map(keys::stepWorkload).values.at(2, 9));

    clickAt(keys::stepError, {4, chart(keys::stepError).y.valueAt(0.5)});
    settle();
    EXPECT_EQ(slider.value(), 4);
    EXPECT_THAT(view(keys::stepLeft).figure().title, says("Step 4"));
}

TEST_F(Iteration, CopiesACommandThatGivesTheResultThatItSaves)
{
    startDensity();
    type("cells", "2x1x1", &find("sourceA"));
    type("stepThreshold", "1e-6");
    choose("stepPrecision", "fp64");
    settle();
    EXPECT_EQ(textOf("occupied"), "256");

    QProcess shell;
    shell.start("sh", {"-c", QCoreApplication::applicationDirPath() + '/' + copiedCommand() + " --json --output " +
                                 pathOf("theirs.npz")});
    shell.waitForFinished(-1);
    const QJsonObject report = QJsonDocument::fromJson(shell.readAllStandardOutput()).object();
    EXPECT_EQ(report["band_energy"].toDouble(), required(outcome().orbitals).bandEnergy);
    EXPECT_EQ(report["error_estimate"].toDouble(), outcome().errorEstimate);
    for (const QString name : {"ours.npz", "again.npy"}) {
        click("saveResult");
        saveAs(name);
        EXPECT_EQ(readAll(*openSource(pathOf(name).toStdString(), {}, {}).source).cells()[7],
                  readAll(*openSource(pathOf("theirs.npz").toStdString(), {}, {}).source).cells()[7]);
    }
}

TEST_F(Iteration, ComparesThresholdsOnRequestAndKeepsAllInASession)
{
    startDensity();
    click("remedy", &view(keys::errorByTime));
    settle();
    EXPECT_EQ(pointsOf(keys::errorByThreshold, "one τ for all steps"), 6U);
    EXPECT_THAT(chart(keys::errorByTime).guides.at(0).name, says("LAPACK"));
    find<QSlider>("stepSlider").setValue(7);
    trigger("Steps…");
    EXPECT_EQ(saveAs("steps.csv").count('\n'), std::ssize(outcome().steps) + 1);
    trigger("Save Session");
    saveAs("session.json");
    const Session saved = state().session;

    trigger("Exponential Decay");
    settle();
    window->documents().open({pathOf("session.json")});
    settle();
    EXPECT_TRUE(state().session.iteration == saved.iteration);
    EXPECT_EQ(find<QSlider>("stepSlider").value(), 7);
    EXPECT_EQ(pointsOf(keys::errorByTime, "one τ for all steps"), 6U);
}

TEST_F(Iteration, NamesItsPhasesAndFollowsTheMaterial)
{
    start({"water:cells=1"});
    choose("job", "Density matrix");
    settle();
    EXPECT_THAT(phases(), ElementsAre("root of S", "transformation", "purification", "back"));
    EXPECT_THAT(chart(keys::occupation).guides, testing::SizeIs(3));
    EXPECT_THAT(textOf("details"), AllOf(says("μ = -0.3"), testing::Not(says("entropy"))));

    choose("kind", "Graphene", &find("sourceA"));
    settle();
    EXPECT_FALSE(state().session.problem.b);
    EXPECT_EQ(textOf("occupied"), "120");
    EXPECT_EQ(textOf("temperature"), "4e-3");
    EXPECT_THAT(phases(), ElementsAre("search for μ", "folds", "Fermi series"));
    EXPECT_GT(map(keys::stepWorkload).values.largest(), 0.0);
    EXPECT_THAT(textOf("reason", &view(keys::residual)), says("no residual"));

    choose("kind", "Water in def2-SVP", &find("sourceA"));
    settle();
    EXPECT_EQ(required(state().session.problem.b).text, "water:cells=1,basis=svp,matrix=overlap");
    EXPECT_EQ(textOf("occupied"), "40");
    EXPECT_EQ(textOf("temperature"), "0");
    EXPECT_EQ(chart(keys::stepWork).phases.front().name, "factor of S");
}

TEST_F(Iteration, OccupiesByTheFermiFunctionAtATemperature)
{
    start({writeText("levels.csv", "1,0,0\n0,2,0\n0,0,3\n")});
    choose("job", "Density matrix");
    type("occupied", "1.5");
    settle();
    EXPECT_THAT(textOf("notice"), says("needs a temperature"));
    type("temperature", "0.25");
    settle();
    EXPECT_FALSE(isShown("notice"));
    // The middle level is half full, which gives ln 2, and each of the others gives 0.0901.
    EXPECT_THAT(textOf("details"), AllOf(says("μ = 2;"), says("entropy 0.8733")));
    const Chart& occupation = chart(keys::occupation);
    EXPECT_NEAR(occupation.guides.at(0).value, 2.0, 1e-4);
    for (const Point& point : seriesOf(occupation, "f at kT = 0.25").points) {
        EXPECT_NEAR(point.y, 1 / (1 + std::exp((point.x - 2.0) / 0.25)), 1e-4);
    }
    EXPECT_THAT(copiedCommand(), AllOf(says("--occupied 1.5"), says("--temperature 0.25")));

    type("potential", "3");
    settle();
    EXPECT_EQ(textOf("occupied"), "");
    EXPECT_NEAR(required(outcome().orbitals).trace, 2.48168, 1e-4);
    EXPECT_THAT(copiedCommand(), AllOf(says("--chemical-potential 3"), testing::Not(says("--occupied"))));
    trigger("Save Session");
    saveAs("session.json");
    EXPECT_TRUE(readSession(pathOf("session.json")).iteration == state().session.iteration);

    type("temperature", "-1");
    settle();
    EXPECT_THAT(textOf("notice"), says("not negative"));
}

TEST_F(Iteration, AsksForTheOrbitalsOfAFileAndSaysWhyItHasNoResult)
{
    start({writeText("levels.csv", "1,0,0\n0,2,0\n0,0,2\n")});
    choose("job", "Density matrix");
    settle();
    EXPECT_THAT(textOf("reason", &view(keys::stepWorkload)), says("number of occupied orbitals"));
    type("occupied", "2");
    settle();
    EXPECT_THAT(textOf("notice"), says("no gap above orbital 2"));
    EXPECT_THAT(textOf("headline"), says("no result"));
    type("occupied", "1");
    settle();
    EXPECT_FALSE(isShown("notice"));
    EXPECT_NEAR(required(outcome().orbitals).bandEnergy, 1.0, 1e-5);
    type("occupied", "4");
    settle();
    EXPECT_THAT(textOf("notice"), says("4 cannot be occupied"));
    click("revert");
    EXPECT_EQ(textOf("occupied"), "1");
    type("errorAim", "3");
    EXPECT_THAT(textOf("notice"), says("between 0 and 1"));
    EXPECT_TRUE(action("Save Result…").isEnabled());
}

} // namespace
} // namespace spamm::ui::test
