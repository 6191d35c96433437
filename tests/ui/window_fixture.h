#pragma once

#include "tests/ui/scripted_device.h"
#include "ui/widgets/figure_view.h"
#include "ui/window/main_window.h"

#include <QTemporaryDir>
#include <QTest>
#include <gmock/gmock.h>

#include <stdexcept>

inline std::ostream& operator<<(std::ostream& out, const QString& text)
{
    return out << '"' << text.toStdString() << '"';
}

// NOLINTNEXTLINE(readability-identifier-naming): the name by which GoogleTest finds it
inline void PrintTo(const QString& text, std::ostream* out)
{
    *out << text;
}

namespace spamm::ui::test {

inline constexpr const char* noisyBand = "exp:n=320,v=0.9,noise=0.5,signs=random";

/// A 10×10 map without ties.
inline constexpr const char* smallMatrix = "exp:n=320,v=0.95,noise=0.5,signs=random";

MATCHER_P(says, part, "")
{
    return arg.contains(part);
}

/// Ends the test, by an exception, if there is nothing.
template <typename T>
const T& required(const std::optional<T>& value)
{
    if (!value) {
        throw std::logic_error("a value is missing");
    }
    return *value;
}

template <typename T>
T& required(T* pointer)
{
    if (!pointer) {
        throw std::logic_error("an object is missing");
    }
    return *pointer;
}

/// Runs the event loop until the condition holds. Ends the test if it never does.
void waitFor(const std::function<bool()>& condition);

/// With the zeros written out.
Grid<double> cellsOf(const Map& map);

QByteArray contentsOf(const QString& path);
int pixelsOfColour(const QImage& image, const QColor& colour);

/// The real window on the real CPU back end, used as a user would: through its widgets, menus and dialogs.
class WindowTest : public testing::Test {
protected:
    WindowTest();

    void start(const QStringList& sources = {smallMatrix}, Cut cut = Cut::ratio(0.2));
    void settle() const;

    const State& state() const { return exploration->state(); }
    const Results& results() const { return required(state().results); }
    const CutSummary& cut() const { return results().outcome.summary; }

    /// The visible widget of this type, and of this name if one is given.
    template <typename Widget = QWidget>
    Widget& find(const QString& name = {}, const QWidget* within = nullptr) const
    {
        const QList<Widget*> all = (within ? within : window.get())->findChildren<Widget*>(name);
        const auto visible = std::ranges::find_if(all, &QWidget::isVisible);
        if (visible == all.end()) {
            throw std::logic_error(std::string("no visible ") + Widget::staticMetaObject.className() + ' ' +
                                   name.toStdString());
        }
        return **visible;
    }

    bool isShown(const QString& name) const;
    QString textOf(const QString& name, const QWidget* within = nullptr) const;
    void click(const QString& name, const QWidget* within = nullptr) const;
    void type(const QString& name, const QString& text, const QWidget* within = nullptr) const;
    void choose(const QString& name, const QString& item, const QWidget* within = nullptr) const;

    /// By its text without the mnemonic.
    QAction& action(const QString& text) const;
    void trigger(const QString& text) const;
    void triggerInFigureMenu(const QString& key, const QString& text) const;
    void answerFileDialog(const QString& path) const;

    /// Answers the open file dialog, and returns the file once it is written.
    QByteArray saveAs(const QString& name) const;
    QString copiedCommand() const;

    /// Clicks the figure's tab first.
    FigureView& view(const QString& key) const;
    const Map& map(const QString& key) const { return required(view(key).figure().map()); }
    const Chart& chart(const QString& key) const { return required(view(key).figure().chart()); }
    QPoint pixel(const QString& key, Point point) const { return view(key).frame().pixelOf(point).toPoint(); }
    void clickAt(const QString& key, Point point) const;
    void scrollAt(const QString& key, Point point, int steps) const;

    QString pathOf(const QString& name) const { return folder.filePath(name); }
    QString writeText(const QString& name, const QByteArray& contents) const;

    QTemporaryDir folder;
    Script script;
    std::unique_ptr<Exploration> exploration;
    std::unique_ptr<MainWindow> window;
};

const Series& seriesOf(const Chart& chart, const QString& name);
void movePointer(QWidget& widget, QPoint position, Qt::MouseButtons buttons = {});

} // namespace spamm::ui::test
