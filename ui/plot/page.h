#pragma once

#include "ui/plot/overlay.h"

#include <QByteArray>
#include <QImage>
#include <QPicture>
#include <QSizeF>

// Exports: on white, whatever the window's theme.

namespace spamm::ui {

struct Page {
    std::vector<Figure> figures; ///< As forPrint() leaves them. More than one make a sheet, lettered row by row.
    QString caption;
    QSizeF millimetres;
    bool titled = true; ///< Without titles, the figures of a sheet keep their letters.
    int columns = 0;    ///< Of a sheet. 0 for the usual number.
    double magnification = 1.0;
    std::optional<double> points = std::nullopt; ///< As in PageSettings.
};

/// No text is ever smaller.
inline constexpr double leastPoints = 7.0;

/// That of its labels.
double pointsOf(const Page& page);

/// A sheet of this width in millimetres fits a journal's page.
QSizeF usualPageSize(std::size_t figures, int columns = 0, double width = 180.0);

QSize pixelSize(QSizeF millimetres, int dpi);

/// A page that is laid out. QCustomPlot is a widget, so that takes the GUI thread; the drawing, which is the slow part,
/// can then be left to another.
class PageLayout {
public:
    explicit PageLayout(const Page& page);

    /// Throws InputError if the image would be too large to hold.
    QImage image(int dpi) const;

    /// Both have vector text and lines, and lossless cells.
    QByteArray pdf() const;
    QByteArray svg() const;

private:
    struct Panel {
        QString title;
        QRect titleRect;
        QPoint corner; ///< Of the two layers below.
        QPicture axesAndLines;
        Overlay overlay;
    };

    void addPanel(const Figure& figure, const QString& title, QRect cell);
    void paint(QPaintDevice& device, double scale, int oversampling) const;

    QSizeF m_millimetres;
    double m_shrink;
    QRect m_whole;
    QString m_caption;
    QFont m_captionFont;
    QFont m_titleFont;
    std::vector<Panel> m_panels;
};

} // namespace spamm::ui
