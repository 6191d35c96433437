#include "tests/ui/window_fixture.h"
#include "ui/plot/legend.h"

#include <QApplication>
#include <QMessageBox>
#include <QPushButton>
#include <QTableWidget>

namespace spamm::ui::test {
namespace {

struct Reports : WindowTest {
    void exportReport()
    {
        trigger("Export Report to Folder…");
        answerFileDialog(folder.path());
    }

    void awaitReportOf(const char* matrix) const
    {
        waitFor([&] { return contentsOf(pathOf("report.txt")).contains(matrix); });
    }

    void answer(QMessageBox::StandardButton button) const { find<QMessageBox>().button(button)->click(); }
};

TEST_F(Reports, AskBeforeReplacingAndLeaveNothingOfAnEarlierOne)
{
    start({"water:cells=1"});
    exportReport();
    awaitReportOf("spamm multiply water:cells=1");
    ASSERT_TRUE(QFile::exists(pathOf("structure.pdf")));
    writeText("distance.pdf", "the user's own");
    const QByteArray earlier = contentsOf(pathOf("workload.csv"));

    start();
    exportReport();
    EXPECT_THAT(find<QMessageBox>().informativeText(), testing::AllOf(says("workload.csv"), says("structure.pdf")));
    answer(QMessageBox::Cancel);
    settle();
    EXPECT_EQ(contentsOf(pathOf("workload.csv")), earlier);
    exportReport();
    answer(QMessageBox::Yes);
    awaitReportOf(smallMatrix);
    EXPECT_FALSE(QFile::exists(pathOf("structure.pdf")));
    EXPECT_EQ(contentsOf(pathOf("distance.pdf")), "the user's own");
}

TEST_F(Reports, AfterAComparisonTheTableAndTheCommandCoverEveryRunOverOneBaseline)
{
    start();
    ProblemSettings other = state().session.problem;
    other.tile = TileSize::T16;
    exploration->askForComparison({other});
    settle();
    EXPECT_EQ(copiedCommand().count("spamm bench"), 2);
    trigger("Timings…");
    const QStringList lines = QString(saveAs("bench.csv")).trimmed().split('\n');
    EXPECT_THAT(lines.front(), says(",run"));
    EXPECT_THAT(lines, testing::AllOf(testing::Contains(says(",tile 16")), testing::Contains(says(",tile 32"))));
    const double dense = required(state().denseBaselineOf(results().curves).seconds);
    for (const QString& line : lines.mid(1)) {
        EXPECT_NEAR(line.section(',', 2, 2).toDouble() * line.section(',', 3, 3).toDouble(), dense, 1e-9 * dense);
    }
}

TEST_F(Reports, AJournalFigureHasNoCursorAndTakesTheUsersWords)
{
    start();
    view(keys::error).setFocus();
    trigger("Export Figure…");
    auto& dialog = find<ExportDialog>();
    choose("preset", "One journal column", &dialog);
    auto& texts = find<QTableWidget>("texts", &dialog);
    texts.findItems("total error", Qt::MatchExactly).at(0)->setText("SpAMM");
    texts.findItems("Target ratio", Qt::MatchExactly).at(0)->setText("Kept");
    const Page page = dialog.page();
    const Chart& printed = required(page.figures.front().chart());
    EXPECT_EQ(printed.x.label, "Kept");
    QStringList entries;
    for (const Legend legend(printed, QFontMetricsF(QApplication::font()), {1000, 1000});
         const auto& entry : legend.entries()) {
        entries << entry.text;
    }
    EXPECT_THAT(entries, testing::ElementsAre("SpAMM", "skipping bound", "rounding floor", "measured error"));

    dialog.accept();
    saveAs("error.pdf");
    const auto labelOf = [this](const QString& key) {
        return required(pageOf({key}, state()).figures.front().chart()).x.label;
    };
    EXPECT_EQ(labelOf(keys::error), "Kept");
    EXPECT_EQ(labelOf(keys::validRatio), "Target ratio");
    window->documents().openExample(examples().at(1));
    settle();
    EXPECT_EQ(labelOf(keys::error), "Target ratio");
}

TEST_F(Reports, TheUsualSheetFitsAPageAndNoTextIsBelowSevenPoints)
{
    start();
    const Page usual = pageOf(sheetFigures(state()), state());
    EXPECT_LE(usual.millimetres.width(), 180.0);
    EXPECT_LE(usual.millimetres.height(), 240.0);
    Page crowded = pageOf(exportableFigures(state()), state());
    crowded.millimetres = {85.0, 100.0};
    EXPECT_EQ(pointsOf(crowded), 7.0);
}

} // namespace
} // namespace spamm::ui::test
