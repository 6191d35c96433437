#include "compute/io/numpy/npy.h"
#include "tests/ui/window_fixture.h"

#include <QDir>

namespace spamm::ui::test {
namespace {

using testing::ElementsAre;

class Layer : public WindowTest {
protected:
    /// Types a small layer over the example, whose product is not waited for.
    void startLayer()
    {
        start();
        script.load.close();
        choose("kind", "Convolution layer", &find("sourceA"));
        type("layerInput", "1x16x12x12");
        type("layerWeights", "40x16x3x3,decay=0.8");
        script.load.open();
        settle();
    }

    void chooseTensor(const QString& button, const QString& name, const Tensor& tensor) const
    {
        writeNpy(pathOf(name).toStdString(), tensor, {});
        click(button);
        answerFileDialog(pathOf(name));
    }
};

TEST_F(Layer, TheFormShapesTheMapsAndTheCommand)
{
    startLayer();
    EXPECT_FALSE(isShown("sourceA"));
    EXPECT_EQ(map(keys::normsA).rows.elements, 40);
    EXPECT_EQ(map(keys::normsB).rows.elements, 16 * 3 * 3);
    EXPECT_EQ(map(keys::workload).cols.elements, 12 * 12);
    type("stride", "2");
    type("pad", "0");
    type("bias", "0.25");
    settle();
    EXPECT_EQ(textOf("findings"), "Output: 1 × 40 × 5 × 5");
    EXPECT_FALSE(seriesOf(chart(keys::error), "skipping error").points.empty());
    EXPECT_EQ(copiedCommand(), "spamm conv --input relu:1x16x12x12 --weights random:40x16x3x3,decay=0.8 --stride 2 "
                               "--pad 0 --mrelu 0.25 --ratio 0.2 --tile 32 --precision fp32 --backend cpu");
    EXPECT_FALSE(action("Reordering").isEnabled());

    click("close");
    settle();
    EXPECT_TRUE(isShown("sourceA"));
    EXPECT_EQ(map(keys::workload).cols.elements, 320);
}

TEST_F(Layer, ErrorsAreThoseOfAWorkedCaseBeforeAndAfterMrelu)
{
    startLayer();
    chooseTensor("layerInputFile", "x.npy", {{1, 1, 1, 2}, {3.0, -4.0}});
    chooseTensor("layerWeightsFile", "w.npy", {{1, 1, 1, 1}, {2.0}});
    type("pad", "0");
    type("bias", "1");
    settle();
    // With everything skipped, (6, −8) becomes (0, 0); after MReLU, (7, 1) becomes (1, 1).
    type("threshold", "1000");
    settle();
    EXPECT_THAT(textOf("headline"), says("relative error 1 before MReLU, 0.849 after it"));
    click("table");
    const QByteArrayList lines = saveAs("errors.csv").split('\n');
    EXPECT_TRUE(lines.at(1).startsWith("before_mrelu,10,1,"));
    EXPECT_TRUE(lines.at(2).startsWith("after_mrelu,6,"));
}

TEST_F(Layer, TheChartHasACurveOnEitherSideOfMrelu)
{
    startLayer();
    const Point before = seriesOf(chart(keys::layerError), "before MReLU").points.at(7);
    const Point after = seriesOf(chart(keys::layerError), "after MReLU").points.at(7);
    exploration->setCut(Cut::ratio(before.x));
    settle();
    const ConvErrors& errors = required(required(results().currentError()).ofLayer.get());
    EXPECT_EQ(errors.beforeMrelu.relative, before.y);
    EXPECT_EQ(errors.last().relative, after.y);
    EXPECT_NE(before.y, after.y);

    click("mrelu");
    settle();
    EXPECT_EQ(chart(keys::layerError).series.size(), 1);
    EXPECT_THAT(textOf("headline"), testing::Not(says("MReLU")));
}

TEST_F(Layer, TensorsThatDoNotFitAreNamedAndTheLastFiguresVeiled)
{
    startLayer();
    type("layerWeights", "40x5x3x3");
    settle();
    EXPECT_THAT(textOf("notice"), says("has 16 channels"));
    EXPECT_EQ(view(keys::layerError).figure().outdated, "Earlier settings");
    EXPECT_FALSE(action("Export Layer Errors…").isEnabled());
}

TEST_F(Layer, ASessionFindsItsTensorAfterItsFolderMoved)
{
    startLayer();
    QDir(folder.path()).mkdir("old");
    chooseTensor("layerInputFile", "old/x.npy", {{1, 16, 2, 2}, std::vector<double>(64, 1.0)});
    type("bias", "-0.5");
    settle();
    trigger("Save Session As…");
    saveAs("old/layer.json");
    ASSERT_TRUE(QDir(folder.path()).rename("old", "new"));
    start();
    window->documents().open({pathOf("new/layer.json")});
    settle();
    EXPECT_EQ(results().settings.layer,
              (LayerSetting{{pathOf("new/x.npy").toStdString(), "random:40x16x3x3,decay=0.8", 1, 1}, -0.5}));
    EXPECT_THAT(results().outputShape, ElementsAre(1, 40, 2, 2));
    EXPECT_EQ(textOf("layerInput"), "x.npy");
}

} // namespace
} // namespace spamm::ui::test
