#include "tests/ui/window_fixture.h"
#include "ui/plot/theme.h"
#include "ui/widgets/common.h"
#include "ui/widgets/paragraph_stack.h"

#include <QAbstractButton>
#include <QApplication>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QMimeData>
#include <QScrollArea>
#include <QScrollBar>
#include <QSlider>
#include <QSplitter>
#include <QTextBrowser>

namespace spamm::ui::test {
namespace {

using Desktop = WindowTest;

void drop(QWidget& target, const QStringList& paths)
{
    QList<QUrl> urls;
    for (const QString& path : paths) {
        urls << QUrl::fromLocalFile(path);
    }
    QMimeData data;
    data.setUrls(urls);
    QDragEnterEvent enter({}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent release({}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&target, &enter);
    ASSERT_TRUE(enter.isAccepted());
    QApplication::sendEvent(&target, &release);
}

/// The visible controls of these types.
template <typename... Types>
QList<QWidget*> controlsOf(const QWidget& window)
{
    QList<QWidget*> controls = window.findChildren<QWidget*>();
    controls.removeIf([](QWidget* widget) { return !widget->isVisible() || (!qobject_cast<Types*>(widget) && ...); });
    return controls;
}

TEST_F(Desktop, EachExampleLoads)
{
    // The maps show that; the products of these sizes would only make the test slow.
    script.load.close();
    for (const Example& example : examples()) {
        trigger(QString(example.title).remove('&'));
        waitFor([&] { return state().notice || !state().outdated; });
        if (example.iteration) {
            const BoxSpec box = required(boxOf(required(state().iteration).problem.a));
            EXPECT_EQ(example.iteration->occupied, box.occupied());
            EXPECT_EQ(state().session.problem.b.has_value(), !box.material.isOrthogonal);
            continue;
        }
        EXPECT_EQ(results().settings.layer, example.layer);
        EXPECT_TRUE(example.layer || sourceName(results().settings.a) == example.sources.front()) << example.title;
        EXPECT_EQ(example.cut.needsMatrices() ? state().session.cut : results().outcome.cut, example.cut);
    }
    trigger("Water Density Matrix");
    waitFor([&] { return !state().outdated; });
    EXPECT_THAT(textOf("headline"), says("Keeps 5.0% of 32,768 tile products"));
}

TEST_F(Desktop, TheGeneratorFormSetsEveryParameter)
{
    start();
    choose("kind", "Algebraic");
    for (const auto& [field, text] :
         {std::pair("size", "96"), {"v", "1.5"}, {"c", "2"}, {"noise", "0.25"}, {"seed", "7"}}) {
        type(field, text);
    }
    click("signs");
    settle();
    EXPECT_EQ(results().settings.a.text, "alg:n=96,c=2,v=1.5,signs=random,noise=0.25,seed=7");
}

TEST_F(Desktop, DroppedFilesOpenAndAreRemembered)
{
    start();
    const QStringList files{writeText("a.csv", "1,2\n3,4\n"), writeText("b.csv", "5\n6\n")};
    drop(*window, files);
    settle();
    EXPECT_EQ(filesOf(results().settings), files);
    drop(find("sourceB"), {writeText("c.csv", "7\n8\n")});
    settle();
    EXPECT_EQ(matrixNames(results().settings), "a.csv × c.csv");

    QTest::keyClick(window.get(), Qt::Key_F, Qt::AltModifier);
    find<QMenu>().close();
    trigger("a.csv × b.csv");
    settle();
    EXPECT_EQ(filesOf(results().settings), files);
}

TEST_F(Desktop, TheStandardShortcutsWork)
{
    start();
    for (const Qt::Key key : {Qt::Key_O, Qt::Key_S}) {
        QTest::keyClick(window.get(), key, Qt::ControlModifier);
        EXPECT_EQ(find<QFileDialog>().acceptMode(),
                  key == Qt::Key_O ? QFileDialog::AcceptOpen : QFileDialog::AcceptSave);
        find<QFileDialog>().reject();
        window->activateWindow();
        waitFor([&] { return QApplication::activeWindow() == window.get(); });
    }
    QTest::keyClick(window.get(), Qt::Key_Q, Qt::ControlModifier);
    EXPECT_FALSE(window->isVisible());
}

TEST_F(Desktop, TabReachesEveryControl)
{
    start();
    QList<QWidget*> unreached = controlsOf<QLineEdit, QComboBox, QSlider, QAbstractButton>(*window);
    unreached << &view(keys::normsA) << &view(keys::workload) << &view(keys::error);
    for (int press = 0; press < 80; ++press) {
        QTest::keyClick(window->focusWidget(), Qt::Key_Tab);
        unreached.removeAll(window->focusWidget());
    }
    EXPECT_THAT(unreached, testing::IsEmpty());
}

TEST_F(Desktop, EverySettingHasATooltipAndTheGuideExplainsTheTerms)
{
    start();
    for (const QWidget* control : controlsOf<QLineEdit, QComboBox, QSlider>(*window)) {
        EXPECT_FALSE(control->toolTip().isEmpty()) << control->objectName();
    }
    trigger("Terms and Controls");
    EXPECT_THAT(find<QTextBrowser>().toPlainText(), says("Threshold τ"));
    EXPECT_GT(pixelsOfColour(window->windowIcon().pixmap(64).toImage(), rampColour(1.0)), 100);
}

TEST_F(Desktop, TheLayoutAndThePaletteAreRemembered)
{
    start();
    trigger("Dark");
    EXPECT_EQ(view(keys::error).grab().toImage().pixelColor(1, 1), Theme{true}.ground());
    find<QSplitter>("layout/rows").setSizes({300, 100});
    window->close();

    window = std::make_unique<MainWindow>(*exploration);
    window->restoreLayout();
    window->resize(1366, 700);
    window->show();
    const QList<int> sizes = find<QSplitter>("layout/rows").sizes();
    EXPECT_GT(sizes.front(), 1.5 * sizes.back());
    EXPECT_EQ(view(keys::error).grab().toImage().pixelColor(1, 1), Theme{true}.ground());
}

TEST_F(Desktop, NothingIsClippedOnASmallOrALargeScreen)
{
    start({smallMatrix, "alg:n=320"});
    // What is left of 1366×768 beside a title bar and a task bar.
    for (const QSize size : {QSize(1366, 700), QSize(2560, 1440)}) {
        window->resize(size);
        settle();
        EXPECT_EQ(window->size(), size);
        EXPECT_FALSE(find<QScrollArea>().verticalScrollBar()->isVisible());
        for (const QWidget* control : controlsOf<QLabel, QAbstractButton, QComboBox, QTabBar>(*window)) {
            const bool wraps = control->hasHeightForWidth();
            const QSize needed = wraps ? QSize(1, control->heightForWidth(control->width())) : control->sizeHint();
            EXPECT_EQ(control->size().expandedTo(needed), control->size()) << control->property("text").toString();
        }
    }
}

TEST_F(Desktop, StackedParagraphsGetTheRoomOfTheirText)
{
    QLabel* upper = paragraph("upper");
    QLabel* lower = paragraph("lower");
    upper->setText("Short.");
    lower->setText("Short.");
    QLabel* last = paragraph("last"); // That one may run on beside the one before it.
    ParagraphStack stack({upper, lower, last});
    last->hide();
    const auto settledHeight = [&] {
        QApplication::processEvents();
        return stack.height();
    };
    stack.resize(200, 1);
    stack.show();
    const int twoLines = settledHeight();
    EXPECT_GT(twoLines, 2 * upper->fontMetrics().height());

    upper->setText(QString("Many words. ").repeated(8));
    EXPECT_GT(settledHeight(), twoLines + upper->fontMetrics().height());
    EXPECT_GT(lower->y(), upper->geometry().bottom());
    EXPECT_TRUE(stack.rect().contains(lower->geometry()));

    stack.resize(2000, 1);
    EXPECT_EQ(settledHeight(), twoLines);
    upper->hide();
    EXPECT_EQ(settledHeight(), lower->height());
    EXPECT_EQ(lower->y(), 0);
}

} // namespace
} // namespace spamm::ui::test
