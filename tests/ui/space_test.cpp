#include "compute/io/open_source.h"
#include "compute/lab/records/record_file.h"
#include "compute/lab/run.h"
#include "tests/ui/window_fixture.h"
#include "ui/figures/projection.h"
#include "ui/files/session_file.h"
#include "ui/plot/theme.h"

namespace spamm::ui::test {
namespace {

constexpr const char* waterBox = "water:cells=2x1x1";

struct SpaceFigure : WindowTest {
    const Cloud& cloud() const { return required(view(keys::structure).figure().cloud()); }

    QPoint pixelOf(Index site) const
    {
        const Projection project(cloud(), view(keys::structure).frame().rect);
        return project(cloud().placement->structure().positions[site]).pixel().toPoint();
    }

    void colourBy(const QString& quantity)
    {
        view(keys::structure);
        choose("siteColour", "Colour by " + quantity);
        settle();
    }

    QString writePoints(Index count) const
    {
        QByteArray table = "x,y\n";
        for (Index point = 0; point < count; ++point) {
            table += QString("%1,%2\n").arg(point % 20).arg(point / 20).toUtf8();
        }
        return writeText("points.csv", table);
    }
};

TEST_F(SpaceFigure, AGeneratorBringsItsAtomsAndADecayLength)
{
    start({waterBox});
    EXPECT_EQ(view(keys::structure).figure().title, "192 atoms");
    EXPECT_GT(pixelsOfColour(view(keys::structure).grab().toImage(), rampColour(1.0)), 0);
    EXPECT_EQ(chart(keys::distance).x.label, "Distance to the nearest image, Å");
    EXPECT_THAT(chart(keys::distance).series.back().name, says("fitted length 0."));
}

TEST_F(SpaceFigure, PointsAreNotFoldedAndGiveTheLengthOfTheirKernel)
{
    start({"kernel:n=900,kind=exponential,length=2"});
    EXPECT_EQ(chart(keys::distance).x.label, "Distance");
    EXPECT_EQ(chart(keys::distance).series.back().name, "fitted length 2");
}

TEST_F(SpaceFigure, TheNamedAtomsHaveTheLargestErrorsInAnyOrder)
{
    start({waterBox}, Cut::ratio(0.1));
    trigger("Reordering");
    settle();
    colourBy("error");
    trigger("Save Result…");
    saveAs("c.npy");
    const Grid<double> a = readAll(*openSource(waterBox, {}, {}).source);
    const Grid<double> c = readAll(*openSource(pathOf("c.npy").toStdString(), {}, {}).source);
    const Structure& structure = cloud().placement->structure();
    std::vector<double> errors(structure.sites());
    for (Index row = 0; row < a.rows(); ++row) {
        std::vector<double> miss(c.row(row).begin(), c.row(row).end());
        for (Index l = 0; l < a.cols(); ++l) {
            for (Index col = 0; a(row, l) != 0.0 && col < a.cols(); ++col) {
                miss[col] -= a(row, l) * a(l, col);
            }
        }
        for (const double one : miss) {
            errors[structure.siteOf(row)] = std::hypot(errors[structure.siteOf(row)], one);
        }
    }
    for (Index site = 0; site < structure.sites(); ++site) {
        EXPECT_NEAR(cloud().values->values[site], errors[site], 0.5 * errors[site]) << site;
    }
    ASSERT_EQ(cloud().named.size(), 5);
    std::vector<double> largest = errors;
    std::ranges::sort(largest, std::greater());
    for (std::size_t place = 0; const Index site : cloud().named) {
        EXPECT_NEAR(errors[site], largest[place++], 1e-6 * errors[site]);
        EXPECT_NEAR(cloud().values->values[site], errors[site], 1e-6 * errors[site]);
    }
}

TEST_F(SpaceFigure, SelectionGoesBothWaysAndHoveringNamesTheGivenRows)
{
    start({waterBox});
    trigger("Reordering");
    settle();
    clickAt(keys::normsA, {1.0, 1.0});
    EXPECT_EQ(cloud().ofRows, cloud().placement->sitesAt({32, 32}));
    clickAt(keys::workload, {3.0, 3.0});
    const Index site = cloud().ofRows.at(0);
    QTest::mouseClick(&view(keys::structure), Qt::LeftButton, {}, pixelOf(site));
    ASSERT_EQ(state().session.view.space.site, site);
    EXPECT_THAT(map(keys::workload).lit, testing::Contains(3));
    movePointer(view(keys::structure), pixelOf(site));
    const Structure& structure = cloud().placement->structure();
    EXPECT_THAT(textOf("message"), testing::AllOf(says(QString::fromStdString(structure.nameOf(site))),
                                                  says(QString(" %1").arg(structure.rowsOf(site).first))));
    movePointer(view(keys::workload), pixel(keys::workload, {3.0, 3.0}));
    EXPECT_THAT(textOf("message"), says("Rows of " + QString::fromStdString(structure.nameOf(site))));
    colourBy("the selected row");
    EXPECT_EQ(cloud().values->peaks.front(), site);
}

TEST_F(SpaceFigure, PopulationsAddUpToTheOccupiedOrbitals)
{
    start({waterBox});
    colourBy("population");
    EXPECT_THAT(required(view(keys::structure).figure().absence()).reason, says("density matrix"));
    choose("job", "Density");
    settle();
    const std::vector<double>& populations = cloud().values->values;
    EXPECT_NEAR(std::reduce(populations.begin(), populations.end()), 256.0, 1e-2);
    EXPECT_GT(populations[0], 3.0); // The oxygen of the first molecule.
    EXPECT_LT(populations[1], 0.5);
}

TEST_F(SpaceFigure, DroppedPointsTurnAndGoIntoTheSession)
{
    start();
    EXPECT_THAT(required(view(keys::structure).figure().absence()).reason, says("XYZ"));
    window->documents().open({writePoints(320)});
    waitFor([this] { return state().details.colours != nullptr; });
    settle();
    EXPECT_EQ(state().session.problem.a.text, smallMatrix);
    const QPoint before = pixelOf(0);
    QWidget& picture = view(keys::structure);
    QTest::mousePress(&picture, Qt::LeftButton, {}, {100, 100});
    movePointer(picture, {150, 120}, Qt::LeftButton);
    QTest::mouseRelease(&picture, Qt::LeftButton, {}, {150, 120});
    EXPECT_NE(pixelOf(0), before);
    const Session saved = readSession(writeText("s.json", sessionJson(state().session, pathOf("s.json"))));
    EXPECT_EQ(saved.structure, pathOf("points.csv").toStdString());
    EXPECT_EQ(saved.view.space, state().session.view.space);
}

TEST_F(SpaceFigure, AGeneratorWithPointsOfItsOwnEndsTheLoadedOnes)
{
    start();
    exploration->setStructure(writePoints(320).toStdString());
    settle();
    choose("kind", "Kernel");
    settle();
    EXPECT_EQ(state().session.structure, "");
    EXPECT_THAT(chart(keys::distance).series.back().name, says("fitted length 0.6"));
}

TEST_F(SpaceFigure, TheWorkloadOfASymmetricStepIsEvenAlongARod)
{
    start({"water:cells=8x1x1"});
    choose("job", "Density");
    settle();
    EXPECT_LT(cloud().values->range.high, 4 * cloud().values->range.low);
}

TEST_F(SpaceFigure, AStructureOfAnotherSizeIsRefusedAndTheFiguresStay)
{
    start();
    window->documents().open({writeText("few.xyz", "3\n\nO 0 0 0\nH 1 0 0\nH 0 1 0\n")});
    settle();
    EXPECT_THAT(textOf("notice"), says("320 rows of the matrix fit these 3 atoms in none"));
    EXPECT_TRUE(view(keys::workload).figure().isExportable());
}

TEST_F(SpaceFigure, ARecordHoldsTheStructureAndItsOrder)
{
    start({waterBox});
    trigger("Reordering");
    settle();
    const std::vector<double> live = cloud().values->values;
    Request request = state().session.request();
    request.wanted.forRecord = true;
    Preparation preparation;
    writeRecord(pathOf("run.spamm").toStdString(), run(request, preparation, {}));
    window->documents().open({pathOf("run.spamm")});
    settle();
    ASSERT_TRUE(state().isRecorded());
    EXPECT_EQ(cloud().values->values, live);
    EXPECT_THAT(chart(keys::distance).x.label, says("nearest image"));
}

} // namespace
} // namespace spamm::ui::test
