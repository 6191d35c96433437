#include "ui/widgets/appearance.h"

#include <QApplication>
#include <QFile>
#include <QIcon>
#include <QPainter>
#include <QProxyStyle>
#include <QSvgRenderer>
#include <QThreadPool>
#include <QWidget>

#include <clocale>

// Resources in a static library are linked only if something names them, from outside any namespace.
static void linkResources() // NOLINT(misc-use-anonymous-namespace): see above
{
    Q_INIT_RESOURCE(resources);
}

namespace spamm::ui {
namespace {

class ExplorerStyle : public QProxyStyle {
public:
    ExplorerStyle() : QProxyStyle("Fusion") {}

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* returnData) const override
    {
        switch (hint) {
        case SH_Slider_AbsoluteSetButtons: return Qt::LeftButton;
        case SH_UnderlineShortcut: return widget && (widget->inherits("QMenu") || widget->inherits("QMenuBar")) ? 1 : 0;
        case SH_DialogButtonBox_ButtonsHaveIcons:
        case SH_EtchDisabledText: return 0;
        default: return QProxyStyle::styleHint(hint, option, widget, returnData);
        }
    }
};

/// Rendered here, since Qt's plugin for SVG icons may be absent.
QIcon applicationIcon()
{
    QSvgRenderer drawing(QString(":/icons/spamm-explorer.svg"));
    QIcon icon;
    for (const int size : {16, 32, 64, 128}) {
        QPixmap pixmap(size, size);
        pixmap.fill(Qt::transparent);
        QPainter painter(&pixmap);
        drawing.render(&painter);
        painter.end();
        icon.addPixmap(pixmap);
    }
    return icon;
}

QPalette paletteOf(const Theme& theme)
{
    QPalette palette(QColor::fromRgb(theme.dark ? 0x343a42 : 0xf6f7f9),
                     QColor::fromRgb(theme.dark ? 0x191c21 : 0xf0f2f5));
    for (const QPalette::ColorRole role :
         {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, theme.text());
        palette.setColor(QPalette::Disabled, role, theme.dark ? theme.axis() : theme.axis().lighter(130));
    }
    palette.setColor(QPalette::Base, theme.dark ? QColor::fromRgb(0x313740) : theme.ground());
    palette.setColor(QPalette::Disabled, QPalette::Base, palette.color(QPalette::Window));
    palette.setColor(QPalette::AlternateBase, theme.grid());
    palette.setColor(QPalette::ToolTipBase, theme.ground());
    palette.setColor(QPalette::PlaceholderText, theme.mutedText());
    palette.setColor(QPalette::Highlight, theme.colourOf(Ink::Primary));
    palette.setColor(QPalette::HighlightedText, theme.ground());
    palette.setColor(QPalette::Link, theme.colourOf(Ink::Primary));
    return palette;
}

QString styleSheetOf(const Theme& theme)
{
    QFile file(":/window.qss");
    file.open(QIODevice::ReadOnly);
    return QString::fromUtf8(file.readAll())
        .replace("@ground", theme.ground().name())
        .replace("@text", theme.text().name())
        .replace("@muted", theme.mutedText().name())
        .replace("@primary", theme.colourOf(Ink::Primary).name())
        .replace("@hover", theme.grid().name())
        .replace("@border", theme.dark ? "#363c45" : "#d9dde3")
        .replace("@warning", theme.dark ? "#f2c166" : "#8f5400")
        .replace("@notice", theme.dark ? "#40351f" : "#fff5dc");
}

} // namespace

void setUpApplication()
{
    // QApplication has just adopted the user's locale, in which C functions may stop at a decimal point.
    std::setlocale(LC_NUMERIC, "C"); // NOLINT(concurrency-mt-unsafe): no worker has started yet
    linkResources();
    // Qt scales images on this pool, and the start of a new thread must wait while a large matrix is freed.
    QThreadPool::globalInstance()->setExpiryTimeout(-1);
    QApplication::setOrganizationName("spamm-explorer");
    QApplication::setApplicationName("spamm-explorer");
    QApplication::setApplicationDisplayName("SpAMM Explorer");
    QApplication::setApplicationVersion(SPAMM_VERSION);
    QApplication::setDesktopFileName("spamm-explorer");
    QApplication::setWindowIcon(applicationIcon());
    QApplication::setStyle(new ExplorerStyle);
    applyAppearance(Appearance::System);
}

void applyAppearance(Appearance appearance)
{
    // Read on the first call, before our own palette hides it.
    static const Theme desktop = currentTheme();
    const Theme theme = appearance == Appearance::System ? desktop : Theme{appearance == Appearance::Dark};
    QApplication::setPalette(paletteOf(theme));
    qApp->setStyleSheet(styleSheetOf(theme));
}

Theme currentTheme()
{
    return Theme::of(QApplication::palette());
}

} // namespace spamm::ui
