#include "tests/ui/window_fixture.h"

#include "ui/widgets/appearance.h"
#include "ui/widgets/figure_panel.h"
#include "ui/window/waiting.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QMenu>
#include <QSettings>
#include <QTabBar>

namespace spamm::ui::test {
namespace {

QAction& actionIn(const QObject& owner, const QString& text)
{
    for (QAction* action : owner.findChildren<QAction*>()) {
        if (action->text().remove('&') == text) {
            return *action;
        }
    }
    throw std::logic_error("no action is called " + text.toStdString());
}

} // namespace

void waitFor(const std::function<bool()>& condition)
{
    if (!QTest::qWaitFor(condition, 60'000)) {
        throw std::logic_error("the awaited condition never held");
    }
}

Grid<double> cellsOf(const Map& map)
{
    Grid<double> cells(map.values.rows(), map.values.cols());
    for (Index row = 0; row < cells.rows(); ++row) {
        for (Index col = 0; col < cells.cols(); ++col) {
            cells(row, col) = map.values.at(row, col);
        }
    }
    return cells;
}

QByteArray contentsOf(const QString& path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

int pixelsOfColour(const QImage& image, const QColor& colour)
{
    int count = 0;
    for (int y = 0; y < image.height(); ++y) {
        for (int x = 0; x < image.width(); ++x) {
            count += image.pixel(x, y) == colour.rgb() ? 1 : 0;
        }
    }
    return count;
}

const Series& seriesOf(const Chart& chart, const QString& name)
{
    const auto series = std::ranges::find(chart.series, name, &Series::name);
    return required(series == chart.series.end() ? nullptr : &*series);
}

void movePointer(QWidget& widget, QPoint position, Qt::MouseButtons buttons)
{
    QMouseEvent move(QEvent::MouseMove, position, widget.mapToGlobal(position), Qt::NoButton, buttons, {});
    QApplication::sendEvent(&widget, &move);
}

WindowTest::WindowTest() : exploration(std::make_unique<Exploration>(scriptedDevices(script)))
{
    QSettings().clear();
    exploration->setUnasked(Unasked::Nothing);
    applyAppearance(Appearance::Light);
    window = std::make_unique<MainWindow>(*exploration);
    window->resize(1366, 700);
    window->show();
    waitFor([this] { return window->isActiveWindow(); });
}

void WindowTest::start(const QStringList& sources, Cut cut)
{
    Session session;
    setSources(session.problem, sources);
    session.cut = cut;
    exploration->open(session);
    settle();
}

void WindowTest::settle() const
{
    waitFor([this] { return !window || !window->documents().isReading(); });
    waitUntilSettled(*exploration);
}

bool WindowTest::isShown(const QString& name) const
{
    return std::ranges::any_of(window->findChildren<QWidget*>(name), &QWidget::isVisible);
}

QString WindowTest::textOf(const QString& name, const QWidget* within) const
{
    return find(name, within).property("text").toString();
}

void WindowTest::click(const QString& name, const QWidget* within) const
{
    QWidget& widget = find(name, within);
    QTest::mouseClick(&widget, Qt::LeftButton, {}, QPoint(8, widget.height() / 2));
}

void WindowTest::type(const QString& name, const QString& text, const QWidget* within) const
{
    QWidget& field = find(name, within);
    QTest::keyClick(&field, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClicks(&field, text);
    if (field.window() == window.get()) {
        QTest::keyClick(&field, Qt::Key_Return);
    }
}

void WindowTest::choose(const QString& name, const QString& item, const QWidget* within) const
{
    auto& box = find<QComboBox>(name, within);
    const int index = box.findText(item, Qt::MatchStartsWith);
    ASSERT_GE(index, 0) << item;
    box.setCurrentIndex(index);
    emit box.activated(index);
}

QAction& WindowTest::action(const QString& text) const
{
    return actionIn(*window, text);
}

void WindowTest::trigger(const QString& text) const
{
    ASSERT_TRUE(action(text).isEnabled()) << text;
    action(text).trigger();
}

void WindowTest::triggerInFigureMenu(const QString& key, const QString& text) const
{
    FigureView& figure = view(key);
    QContextMenuEvent request(QContextMenuEvent::Mouse, figure.rect().center(), figure.mapToGlobal(QPoint()));
    QApplication::sendEvent(&figure, &request);
    auto& menu = find<QMenu>({}, figure.parentWidget());
    // Newer versions of Qt ignore a click unless the pointer has travelled since the menu opened.
    const QPoint item = menu.actionGeometry(&actionIn(menu, text)).center();
    for (int distance = 10; distance >= 0; --distance) {
        movePointer(menu, item - QPoint(distance, 0));
    }
    QTest::mouseClick(&menu, Qt::LeftButton, {}, item);
    QApplication::processEvents();
}

void WindowTest::answerFileDialog(const QString& path) const
{
    auto& dialog = find<QFileDialog>();
    dialog.setOption(QFileDialog::DontConfirmOverwrite);
    find<QLineEdit>("fileNameEdit", &dialog).setText(path);
    static_cast<QDialog&>(dialog).accept();
}

QByteArray WindowTest::saveAs(const QString& name) const
{
    answerFileDialog(pathOf(name));
    waitFor([&] { return QFile::exists(pathOf(name)); });
    return contentsOf(pathOf(name));
}

QString WindowTest::copiedCommand() const
{
    trigger("Copy Command");
    return QApplication::clipboard()->text();
}

FigureView& WindowTest::view(const QString& key) const
{
    for (const FigurePanel* panel : window->findChildren<FigurePanel*>()) {
        if (kindOf(panel->key()).place != kindOf(key).place) {
            continue;
        }
        auto& tabs = find<QTabBar>({}, panel);
        for (int tab = 0; panel->key() != key && tab < tabs.count(); ++tab) {
            if (tabs.tabText(tab) == kindOf(key).tab) {
                QTest::mouseClick(&tabs, Qt::LeftButton, {}, tabs.tabRect(tab).center());
            }
        }
        QApplication::processEvents();
        return find<FigureView>({}, panel);
    }
    throw std::logic_error("no panel holds " + key.toStdString());
}

void WindowTest::clickAt(const QString& key, Point point) const
{
    QTest::mouseClick(&view(key), Qt::LeftButton, {}, pixel(key, point));
}

void WindowTest::scrollAt(const QString& key, Point point, int steps) const
{
    const QPointF position = view(key).frame().pixelOf(point);
    QWheelEvent wheel(position, position, {}, {0, 120 * steps}, {}, {}, Qt::NoScrollPhase, false);
    QApplication::sendEvent(&view(key), &wheel);
}

QString WindowTest::writeText(const QString& name, const QByteArray& contents) const
{
    writeOutputs({bytesOutput(pathOf(name), contents)}, {});
    return pathOf(name);
}

} // namespace spamm::ui::test
