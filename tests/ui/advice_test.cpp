#include "compute/lab/studies/scale/scaling.h"
#include "tests/ui/window_fixture.h"

#include <QDialog>
#include <QPushButton>
#include <QTableWidget>

namespace spamm::ui::test {
namespace {

using testing::AllOf;
using testing::Gt;
using testing::Le;

struct Aiming : WindowTest {
    double relativeError() const { return required(required(results().currentError()).relative); }
};

TEST_F(Aiming, ARelativeErrorLeadsAndIsMetAgainAfterEveryChange)
{
    start({noisyBand});
    EXPECT_NEAR(textOf("relativeError").toDouble(), relativeError(), 0.05 * relativeError());
    type("relativeError", "1e-4");
    choose("tile", "16");
    settle();
    EXPECT_THAT(relativeError(), AllOf(Gt(1e-4 / 3), Le(1e-4)));
    EXPECT_THAT(copiedCommand(), says("--error 0.0001"));
    type("drop", "3e-3");
    settle();
    EXPECT_THAT(relativeError(), AllOf(Gt(1e-4 / 3), Le(1e-4)));
    EXPECT_GT(required(results().currentProduct()).figures.dropError, 0.0);
    type("drop", "1e-1");
    settle();
    EXPECT_THAT(textOf("notice"), says("lower the drop tolerance"));
}

TEST_F(Aiming, OneBelowTheFloorVeilsTheFiguresUntilThePrecisionIsChanged)
{
    start({noisyBand});
    type("relativeError", "1e-10");
    settle();
    EXPECT_THAT(textOf("notice"), says("choose mixed or fp64"));
    EXPECT_EQ(view(keys::workload).figure().outdated, "Earlier τ");
    choose("precision", "mixed");
    settle();
    EXPECT_FALSE(isShown("notice"));
    EXPECT_LE(relativeError(), 1e-10);

    const auto countOf = [this](const QString& name) {
        const std::vector<Point>& bars = seriesOf(chart(keys::histogram), name).points;
        return std::transform_reduce(bars.begin(), bars.end(), 0.0, std::plus(), [](Point bar) { return bar.y; });
    };
    EXPECT_EQ(countOf("in fp32"), cut().validProducts);
    const SparseGrid<std::int32_t> inFp64 =
        results()
            .prepared->analysis()
            ->evaluate(Cut::threshold(results().outcome.bands.back().from), CutMaps::Workload, {})
            .maps.workload;
    EXPECT_EQ(countOf("in fp64"), std::reduce(inFp64.values().begin(), inFp64.values().end()));
    EXPECT_THAT(countOf("in fp64"), AllOf(Gt(0), testing::Lt(cut().validProducts)));
}

TEST_F(Aiming, AClickOnARowOfTheAdviceAppliesItAndTheAdviceStays)
{
    start({noisyBand}, Cut::error(1e-9));
    click("advise");
    settle();
    auto& table = find<QTableWidget>("candidates");
    const Advice advice = required(state().advice());
    ASSERT_EQ(table.rowCount(), advice.candidates.size());
    EXPECT_THAT(textOf("verdict"), says("OpenBLAS"));
    const auto row = std::ranges::find(advice.candidates, Precision::Mixed, &Candidate::precision);
    const QPoint place =
        table.visualItemRect(table.item(static_cast<int>(row - advice.candidates.begin()), 1)).center();
    QTest::mouseClick(table.viewport(), Qt::LeftButton, {}, place);
    settle();
    EXPECT_EQ(results().settings.precision, Precision::Mixed);
    EXPECT_EQ(results().settings.tile, row->tile);
    EXPECT_EQ(cut().threshold, row->threshold);
    EXPECT_EQ(table.rowCount(), advice.candidates.size());

    start({smallMatrix});
    EXPECT_EQ(table.rowCount(), 0);
}

TEST_F(Aiming, TheAdviceExportsWithALineForEachRow)
{
    start({noisyBand}, Cut::error(1e-4));
    EXPECT_FALSE(action("Advice…").isEnabled());
    click("advise");
    settle();
    trigger("Advice…");
    const QByteArray csv = saveAs("advice.csv");
    EXPECT_TRUE(csv.startsWith("method,tile,precision,reorder,symmetric,threshold,"));
    EXPECT_EQ(csv.count('\n'), 1 + find<QTableWidget>("candidates").rowCount());
    EXPECT_TRUE(csv.contains("\ndense,"));
}

TEST_F(Aiming, OneTriangleGivesTheSameErrorAndNeedsASymmetricMatrix)
{
    start({"water:cells=2x1x1"}, Cut::threshold(1e-4));
    const double ofBoth = relativeError();
    const Index productsOfBoth = required(results().currentProduct()).figures.validProducts;
    click("symmetric");
    settle();
    EXPECT_NEAR(relativeError(), ofBoth, 0.01 * ofBoth);
    EXPECT_LT(required(results().currentProduct()).figures.validProducts, 0.6 * static_cast<double>(productsOfBoth));
    EXPECT_THAT(copiedCommand(), says("--symmetric"));

    start({noisyBand});
    click("symmetric");
    settle();
    EXPECT_THAT(textOf("notice"), says("is not symmetric"));
}

TEST_F(Aiming, ScalingDrawsEachSizeBesideTheDenseProduct)
{
    start({noisyBand});
    trigger("Scaling");
    type("sizes", "128 256");
    type("scalingError", "1e-3");
    trigger("Measure Scaling");
    settle();
    const std::vector<ScalingPoint>& points = required(state().found<Scaling>("scale")).points;
    EXPECT_EQ(seriesOf(chart(keys::scalingTime), "SpAMM, relative error 1e-3").points,
              (std::vector<Point>{{128, points[0].seconds}, {256, points[1].seconds}}));
    EXPECT_EQ(seriesOf(chart(keys::scalingMemory), "dense arrays").points.back().y, 0.5);
    EXPECT_THAT(copiedCommand(), says("spamm scale " + QString(noisyBand) + " --error 0.001 --sizes 128,256"));
}

} // namespace
} // namespace spamm::ui::test
