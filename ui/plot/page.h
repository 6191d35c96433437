#pragma once

#include "ui/figures/figure.h"

#include <QByteArray>
#include <QImage>
#include <QSizeF>

// Exports: always titled and on white, whatever the window's theme. For the GUI thread.

namespace spamm::ui {

struct Page {
    std::vector<Figure> figures; ///< More than one make a sheet, lettered row by row.
    QString caption;
    QSizeF millimetres;
};

/// A size at which the text of this many figures is 9 pt, and in proportion.
QSizeF usualPageSize(std::size_t figures);

QSize pixelSize(QSizeF millimetres, int dpi);

/// Throws InputError if the image would be too large to hold.
QImage pageImage(const Page& page, int dpi);

/// Both have vector text and lines, and lossless cells.
QByteArray pagePdf(const Page& page);
QByteArray pageSvg(const Page& page);

} // namespace spamm::ui
