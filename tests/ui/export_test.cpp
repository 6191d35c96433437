#include "tests/ui/window_fixture.h"
#include "ui/plot/theme.h"

#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QLabel>
#include <QSpinBox>

namespace spamm::ui::test {
namespace {

class Exporting : public WindowTest {
protected:
    QByteArray exportAs(const QString& format, const QString& name) const
    {
        choose("format", format);
        find<ExportDialog>().accept();
        return saveAs(name);
    }
};

TEST_F(Exporting, APngHasTheChosenSizeAndAWhiteGroundUnderTheDarkTheme)
{
    start();
    trigger("Dark");
    triggerInFigureMenu(keys::normsA, "Export Figure…");
    find<QSpinBox>("width").setValue(127);
    find<QSpinBox>("height").setValue(254);
    find<QSpinBox>("dpi").setValue(200);
    const QImage image = QImage::fromData(exportAs("PNG", "a.png"));
    EXPECT_EQ(image.size(), QSize(1000, 2000));
    EXPECT_EQ(image.dotsPerMeterX(), 7874);
    EXPECT_GT(pixelsOfColour(image, Qt::white), 1'000'000);
    EXPECT_EQ(pixelsOfColour(image, Theme{true}.ground()), 0);
}

TEST_F(Exporting, AnSvgHasItsTitleLabelsAndOptionalCaptionAsText)
{
    start();
    trigger("Export Figure…");
    const QString captioned = exportAs("SVG", "with.svg");
    for (const char* text : {">Workload of C</text>", ">Tile row i</text>", ">Valid products</text>", smallMatrix}) {
        EXPECT_THAT(captioned, says(text));
    }
    trigger("Export Figure…");
    click("caption");
    EXPECT_THAT(exportAs("SVG", "without.svg"), testing::AllOf(says("Workload of C"), testing::Not(says(smallMatrix))));
}

TEST_F(Exporting, AClickOnATabChoosesTheFigureAndItsTitleCanBeLeftOut)
{
    start();
    const QString title = view(keys::histogram).figure().title;
    trigger("Export Figure…");
    click("titles");
    EXPECT_THAT(QString(exportAs("SVG", "bare.svg")),
                testing::AllOf(says(">Tile products</text>"), says(", sans-serif"),
                               testing::Not(says('>' + title + "</text>"))));
}

TEST_F(Exporting, TheTypedSuffixDecidesTheFormatAndTheFolderIsRemembered)
{
    start();
    trigger("Export Figure…");
    EXPECT_TRUE(exportAs("PDF", "figure.png").startsWith("\x89PNG"));
    trigger("Export Figure…");
    find<ExportDialog>().accept();
    EXPECT_EQ(find<QFileDialog>().directory(), QDir(folder.path()));
    answerFileDialog(pathOf("figure.jpg"));
    EXPECT_THAT(textOf("notice"), says("must end in .png, .pdf or .svg"));
}

TEST_F(Exporting, TheSheetHoldsAFigureOfEachPanelThatHasOne)
{
    start();
    trigger("Export Figures as One Sheet…");
    const QString sheet = exportAs("SVG", "sheet.svg");
    EXPECT_THAT(sheet,
                testing::AllOf(says("(a) Tile norms of A"), says("(e) Error against"), testing::Not(says("Speed-up"))));
}

TEST_F(Exporting, TheFocusedFigureCanBeCopied)
{
    start();
    view(keys::error).setFocus();
    QTest::keyClick(&view(keys::error), Qt::Key_C, Qt::ControlModifier);
    waitFor([&] { return textOf("message").startsWith("Copied"); });
    EXPECT_EQ(QGuiApplication::clipboard()->image(), PageLayout(pageOf({keys::error}, state())).image(300));
}

TEST_F(Exporting, ThePreviewShowsTheLastSizeChosen)
{
    start();
    trigger("Export Figure…");
    find<QSpinBox>("width").setValue(300);
    find<QSpinBox>("width").setValue(100);
    find<QSpinBox>("height").setValue(200);
    const QLabel& preview = find<QLabel>("preview");
    waitFor([&] { return !preview.pixmap().isNull(); });
    EXPECT_NEAR(preview.pixmap().height(), 2 * preview.pixmap().width(), 2);
}

TEST_F(Exporting, EveryFigureHasItsDataAsCsv)
{
    start({"kernel:n=320"});
    clickAt(keys::workload, {1.0, 1.0});
    view(keys::result);
    trigger("Measure Speed-up");
    settle();
    for (const FigureKind& kind : catalogue()) {
        if (!kind.isIn(state().session) || kind.key == keys::findings) {
            continue;
        }
        triggerInFigureMenu(kind.key, "Export Data as CSV…");
        const QByteArrayList lines = saveAs(kind.key + ".csv").split('\n');
        const Figure& figure = view(kind.key).figure();
        if (const Map* shown = figure.map()) {
            EXPECT_EQ(lines.at(2).split(',').at(3).toDouble(), shown->values.at(2, 3)) << kind.key;
        } else if (const Cloud* cloud = figure.cloud()) {
            EXPECT_EQ(lines.at(3).split(',').back().toDouble(), cloud->values->values.at(2));
        } else {
            const QByteArrayList cells = lines.at(1).split(',');
            const Point first{cells.at(cells.size() - 2).toDouble(), cells.back().toDouble()};
            EXPECT_EQ(first, required(figure.chart()).series.front().points.front()) << kind.key;
        }
    }
}

TEST_F(Exporting, TheMenuWritesTheSweepTheWindowAndAReport)
{
    start();
    trigger("Sweep…");
    const QByteArray sweep = saveAs("curve.csv");
    EXPECT_TRUE(sweep.startsWith("target_ratio,threshold,"));
    trigger("Export Window as PNG…");
    EXPECT_EQ(QImage::fromData(saveAs("all.png")).size(), window->size());
    trigger("Export Report to Folder…");
    answerFileDialog(folder.path());
    waitFor([&] { return textOf("message").startsWith("Wrote 14 files"); });
    EXPECT_EQ(contentsOf(pathOf("sweep.csv")), sweep);
}

TEST_F(Exporting, NoOutputReplacesAnInput)
{
    const QString matrix = writeText("workload.csv", "1,2\n3,4\n");
    start({matrix});
    for (const auto& [command, answer] :
         {std::pair("Workload of C…", matrix), {"Export Report to Folder…", folder.path()}}) {
        trigger(command);
        answerFileDialog(answer);
        waitFor([&] { return isShown("notice"); });
        EXPECT_THAT(textOf("notice"), says("workload.csv"));
        click("dismiss");
    }
    EXPECT_EQ(contentsOf(matrix), "1,2\n3,4\n");
    EXPECT_FALSE(QFile::exists(pathOf("window.png")));
}

TEST_F(Exporting, AFailedWriteIsReported)
{
    start();
    trigger("Export Figure…");
    find<ExportDialog>().accept();
    answerFileDialog(pathOf("absent/figure.pdf"));
    waitFor([&] { return isShown("notice"); });
    EXPECT_THAT(textOf("notice"), says("absent"));
}

} // namespace
} // namespace spamm::ui::test
