#include "compute/cuda/cuda_device.h"
#include "compute/io/numpy/npy.h"
#include "compute/io/streams/output_file.h"
#include "tests/support/write_file.h"
#include "tests/ui/window_fixture.h"
#include "ui/files/chart_csv.h"
#include "ui/files/outputs.h"
#include "ui/widgets/read_options_dialog.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QLabel>
#include <QScopeGuard>

namespace spamm::ui::test {
namespace {

using Trouble = WindowTest;

TEST_F(Trouble, ABadFileIsNamedWithItsLineAndTheFiguresStay)
{
    start();
    const TileMap before = map(keys::normsA).values;
    trigger("Open…");
    answerFileDialog(writeText("broken.csv", "1,2\n3,4x\n"));
    settle();
    EXPECT_THAT(textOf("notice"), testing::AllOf(says("broken.csv"), says("line 2"), says("4x")));
    EXPECT_EQ(map(keys::normsA).values, before);
    EXPECT_EQ(view(keys::normsA).figure().outdated, "Earlier settings");

    click("revert");
    EXPECT_EQ(textOf("size"), "320 × 320");
    EXPECT_EQ(view(keys::normsA).figure().outdated, "");
    EXPECT_FALSE(isShown("notice"));
}

TEST_F(Trouble, ShapesThatDoNotMatchCanBePutRightOneMatrixAtATime)
{
    start();
    type("size", "64 x 576");
    settle();
    EXPECT_THAT(textOf("notice"), says("576"));
    choose("kind", "Algebraic", &find("sourceB"));
    EXPECT_EQ(textOf("size", &find("sourceB")), "576 × 576");
    type("size", "576x96", &find("sourceB"));
    settle();
    EXPECT_EQ(results().analysis->problem().shape(), (Shape{64, 576, 96}));
    EXPECT_FALSE(isShown("notice"));
}

TEST_F(Trouble, WhatTheReaderTookForAHeaderIsShownAndCanBeOverridden)
{
    start({writeText("table.csv", "a,b\n1,2\n3,4\n")});
    EXPECT_THAT(textOf("notes"), says("header"));

    start({writeText("years.csv", "2001,2002\n1,2\n3,4\n")});
    EXPECT_TRUE(isShown("notice"));
    click("readOptions");
    choose("header", "Names");
    find<ReadOptionsDialog>().accept();
    settle();
    EXPECT_THAT(textOf("notes"), testing::AllOf(says("2 × 2"), says("header")));
    trigger("Copy Command");
    EXPECT_THAT(QGuiApplication::clipboard()->text(), says("--header yes"));
}

TEST_F(Trouble, TripletsAreReadOnceTheUserSaysSo)
{
    start({writeText("b.csv", "1,0\n0,1\n"), writeText("a.txt", "0 0 1.5\n0 1 2\n1 1 4\n1 1 1\n")});
    EXPECT_THAT(textOf("notice"), says("triplets"));
    click("readOptions", &find("sourceB"));
    choose("format", "A triplet: row, column, value");
    choose("symmetry", "Symmetric: mirrored");
    find<ReadOptionsDialog>().accept();
    settle();
    EXPECT_THAT(textOf("notes", &find("sourceB")), says("count from 0"));
    EXPECT_THAT(copiedCommand(), says("--read-b format=triplets,symmetry=symmetric"));
}

TEST_F(Trouble, AFileOfSeveralMatricesGivesAListToChooseFrom)
{
    start({writeText("control", "$hessian\n1.5\n$nprhessian\n1.0 2.0\n3.0 4.0\n")});
    EXPECT_THAT(textOf("notice"), says("several matrices"));
    choose("matrices", "nprhessian");
    settle();
    EXPECT_THAT(textOf("notes"), says("2 × 2"));
    EXPECT_THAT(copiedCommand(), says("control:nprhessian"));
    EXPECT_THAT(inputFiles(state()), testing::Each(pathOf("control")));

    choose("matrices", "hessian");
    settle();
    EXPECT_THAT(textOf("notes"), says("1 × 1"));
    start({writeText("table.csv", "1\n")});
    EXPECT_FALSE(isShown("matrices"));
}

TEST_F(Trouble, AnyNameOpensAndCanBeDrawn)
{
    const std::string name = pathOf("").toStdString() + "/caf\xE9\1ü😀.csv";
    writeFile(name, "1,2\n3,4\n");
    start({shownSource(name)});
    EXPECT_EQ(state().session.problem.a.text, std::filesystem::path(name).lexically_normal());
    EXPECT_THAT(QString::fromUtf8(PageLayout(pageOf({keys::workload}, state())).svg()), says("caf\uFFFD\uFFFDü😀.csv"));
}

TEST_F(Trouble, WithoutMemoryTheMapsAndTheBoundKeepWorking)
{
    script.load.failWith(std::make_exception_ptr(MemoryError("this needs 9 TiB")));
    start();
    EXPECT_THAT(textOf("notice"), says("this needs 9 TiB"));
    EXPECT_THAT(textOf("reason", &view(keys::errorMap)), says("this needs 9 TiB"));
    type("ratio", "50");
    settle();
    EXPECT_THAT(textOf("headline"), says("Keeps 50.0% of 1,000 tile products; absolute skipping error at most"));
    EXPECT_FALSE(seriesOf(chart(keys::error), "skipping bound").points.empty());
    EXPECT_EQ(script.load.arrivals(), 1);
}

TEST_F(Trouble, AnAbsentGpuOffersTheCpuAndKeepsTheSettings)
{
    script.gpu.failWith(std::make_exception_ptr(DeviceError("the driver is too old")));
    Session session;
    session.problem.a.text = smallMatrix;
    session.problem.tile = TileSize::T64;
    session.problem.precision = Precision::Bf16;
    session.problem.backend = BackendChoice::Cuda;
    session.cut = Cut::maxError(0.5);
    exploration->open(session);
    settle();
    EXPECT_THAT(textOf("notice"), says("driver is too old"));
    click("useCpu");
    settle();
    session.problem.backend = BackendChoice::Cpu;
    EXPECT_EQ(results().settings, session.problem);
    EXPECT_EQ(results().outcome.cut, session.cut);
}

TEST_F(Trouble, TheAutomaticChoiceSaysWhyItPassedOverTheGpu)
{
    start();
    choose("backend", "Automatic");
    settle();
    // There is no reason to give where a GPU works, or in a build without CUDA.
    EXPECT_EQ(isShown("whyNoGpu") ? std::optional(textOf("whyNoGpu").toStdString()) : std::nullopt, whyNoGpu());
    choose("backend", "CPU");
    settle();
    EXPECT_FALSE(isShown("whyNoGpu"));
}

TEST_F(Trouble, ScatteredEntriesShowTheirMapsAndWhyTheyCannotBeMeasured)
{
    script.room = 8 << 10;
    start({writeText("scattered.mtx", "%%MatrixMarket matrix coordinate real general\n200000 200000 3\n"
                                      "1 100000 1\n100000 200000 2\n200000 1 3\n")});
    EXPECT_EQ(map(keys::workload).values.at(0, 6249), 1);
    EXPECT_THAT(textOf("reason", &view(keys::errorMap)), testing::AllOf(says("are free"), says("--reorder")));
    EXPECT_EQ(script.load.arrivals(), 0);
    EXPECT_THAT(copiedCommand(), says("spamm analyze "));
}

TEST_F(Trouble, AGpuThatFailsInAnyStageOffersTheCpu)
{
    for (Gate* stage : {&script.normMap, &script.count, &script.load}) {
        start();
        stage->failWith(std::make_exception_ptr(DeviceError("an illegal access")));
        stage == &script.count ? type("ratio", "50") : choose("tile", "16");
        settle();
        stage->failWith(nullptr);
        click("useCpu");
        settle();
        EXPECT_EQ(results().settings.backend, BackendChoice::Cpu);
        EXPECT_TRUE(results().currentError());
    }
}

TEST_F(Trouble, AResultThatOverflowsIsReportedAndNotPlotted)
{
    start({"exp:n=64,c=1e30"});
    EXPECT_THAT(textOf("notice"), says("overflow"));
    EXPECT_TRUE(view(keys::errorMap).figure().absence());
    EXPECT_THAT(chart(keys::error).series,
                testing::ElementsAre(testing::Field(&Series::name, QString("skipping bound"))));
}

TEST_F(Trouble, FlushedValuesAreCounted)
{
    start({writeText("tiny.csv", "1,1e-10\n1e-12,0\n")});
    EXPECT_FALSE(isShown("warnings"));
    choose("precision", "fp16");
    settle();
    EXPECT_THAT(textOf("warnings"), says("fp16 rounds 2 non-zero entries to zero"));
}

TEST_F(Trouble, WarningsLeaveEveryResultInTheSummary)
{
    start({writeText("tiny.csv", "1,1e-10\n1e-12,0\n")});
    choose("precision", "fp16");
    settle();
    const auto expectAllInView = [this] {
        EXPECT_THAT(textOf("product"), says("C stores"));
        QRegion taken;
        for (const char* name : {"headline", "details", "product", "warnings"}) {
            const QWidget& line = find(name);
            EXPECT_TRUE(line.parentWidget()->rect().contains(line.geometry())) << name;
            EXPECT_GE(line.height(), line.heightForWidth(line.width())) << name;
            EXPECT_FALSE(taken.intersects(line.geometry())) << name;
            taken += line.geometry();
        }
    };
    expectAllInView();
    find("warnings").setProperty("text", QString("A long warning. ").repeated(30));
    waitFor([this] { return find("warnings").y() > find("product").y(); });
    expectAllInView();
}

TEST_F(Trouble, TheSlicesOfAStackAreOffered)
{
    const QString file = pathOf("uhf.npy");
    writeNpy(file.toStdString(), {{2, 2, 2}, {1, 0, 0, 1, 3, 0, 0, 4}}, {});
    start({file});
    EXPECT_THAT(textOf("notice"), says("choose one"));
    choose("matrices", "[1] (2×2)");
    settle();
    EXPECT_EQ(results().a.norms.at(0, 0), 5.0);
    EXPECT_THAT(copiedCommand(), says("uhf.npy:[1]"));
}

TEST_F(Trouble, AGermanLocaleReadsBothDecimalSignsAndWritesPoints)
{
    const auto restore = qScopeGuard([before = QLocale()] { QLocale::setDefault(before); });
    QLocale::setDefault(QLocale(QLocale::German));
    start({writeText("halves.csv", "1.5,0\n0,2\n")});
    EXPECT_EQ(map(keys::normsA).values.largest(), 2.5);
    for (const char* typed : {"1,250", "1.250"}) {
        type("threshold", "0");
        type("threshold", typed);
        EXPECT_EQ(state().session.cut, Cut::threshold(1.25));
        EXPECT_EQ(textOf("threshold"), "1.25");
    }
    settle();
    EXPECT_THAT(chartCsv(chart(keys::validRatio)), says(",threshold τ,0.1,6.25\n"));
}

TEST_F(Trouble, FileNamesStayText)
{
    start({writeText("=<b>it's $x.csv", "1,2\n3,4\n")});
    EXPECT_THAT(find("fileName").toolTip(), says("&lt;b&gt;"));
    trigger("Copy Command");
    EXPECT_THAT(QGuiApplication::clipboard()->text(), says(" '" + folder.path() + "/=<b>it'\\''s $x.csv' "));

    trigger("Pin Curves");
    window->documents().open({writeText("other.csv", "1\n")});
    settle();
    EXPECT_THAT(chartCsv(chart(keys::error)), says("\n'=<b>it's $x.csv,skipping error,"));
    window->documents().open({pathOf("<b>missing.csv")});
    settle();
    for (const QLabel* label : window->findChildren<QLabel*>()) {
        EXPECT_TRUE(!label->text().contains("<b>") || label->textFormat() == Qt::PlainText) << label->text();
    }
    EXPECT_THAT(textOf("notice"), says("<b>missing.csv"));
}

TEST_F(Trouble, DegenerateMatricesGiveEveryFigureOrAReason)
{
    for (const QString& source : {QString("ones:n=1"), QString("ones:n=96"), writeText("zero.csv", "0,0\n0,0\n")}) {
        start({source});
        clickAt(keys::workload, {0.0, 0.0});
        trigger("Reordering");
        exploration->setStudies({{"truncation"}, maxDevices, SplitKind::Balanced, {}});
        settle();
        view(keys::result);
        trigger("Measure Speed-up");
        trigger("Measure Truncation");
        trigger("Explain");
        settle();
        EXPECT_FALSE(state().notice) << source;
        for (const FigureKind& kind : catalogue()) {
            if (!kind.isIn(state().session) || kind.key == keys::findings || kind.key == keys::structure) {
                continue;
            }
            const FigureView& figure = view(kind.key);
            if (const Absence* absence = figure.figure().absence()) {
                EXPECT_THAT(absence->reason, says("Every")) << source << kind.key;
            } else {
                const Point centre = figure.frame().pointAt(figure.frame().rect.center());
                EXPECT_NEAR(figure.frame().y.shareOf(centre.y), 0.5, 1e-9) << source << kind.key;
            }
        }
    }
}

} // namespace
} // namespace spamm::ui::test
