#include "ui/plot/page.h"

#include "ui/plot/canvas.h"

#include <QBuffer>
#include <QPdfWriter>
#include <QSvgGenerator>

namespace spamm::ui {
namespace {

/// Pages are laid out in pixels of this size, whatever the format.
constexpr int layoutDpi = 96;
constexpr double millimetresPerInch = 25.4;
constexpr int vectorOversampling = 4;
constexpr int pageMargin = 6;

/// With less room than this for each figure, text and lines shrink rather than crowd out the data.
constexpr QSizeF smallestFigure(340.0, 290.0);

QFont pageFont(int pixels, QFont::Weight weight = QFont::Normal)
{
    QFont font = QApplication::font();
    font.setPixelSize(pixels);
    font.setWeight(weight);
    font.setHintingPreference(QFont::PreferNoHinting);
    return font;
}

/// Columns and rows.
QSize sheetGrid(std::size_t figures)
{
    const int count = std::max(static_cast<int>(figures), 1);
    const int columns = count == 4 ? 2 : std::min(count, 3);
    return {columns, (count + columns - 1) / columns};
}

/// Returns the room that is left above it.
QRect paintCaption(QPainter& painter, const QString& caption, QRect room)
{
    if (caption.isEmpty()) {
        return room;
    }
    constexpr int flags = Qt::AlignHCenter | Qt::AlignBottom | Qt::TextWordWrap;
    painter.setFont(pageFont(10));
    painter.setPen(Theme{}.mutedText());
    QRect used;
    painter.drawText(room, flags, caption, &used);
    return room.adjusted(0, 0, 0, -used.height() - pageMargin);
}

void paintFigure(QCPPainter& painter, const Figure& figure, const QString& title, QRect cell, int oversampling)
{
    painter.setFont(pageFont(13, QFont::DemiBold));
    painter.setPen(Theme{}.text());
    const int titleHeight = painter.fontMetrics().height() + pageMargin;
    painter.drawText(QRect(cell.topLeft(), QSize(cell.width(), titleHeight)), Qt::AlignCenter,
                     painter.fontMetrics().elidedText(title, Qt::ElideRight, cell.width()));

    Canvas canvas;
    canvas.setAntialiasedElements(QCP::aeAll);
    canvas.setOversampling(oversampling);
    canvas.setFigure(figure, Theme{}, pageFont(12));
    painter.save();
    painter.translate(cell.left(), cell.top() + titleHeight);
    canvas.toPainter(&painter, cell.width(), std::max(cell.height() - titleHeight, 1));
    painter.restore();
}

void paintPage(QPaintDevice& device, const Page& page, double scale, int oversampling)
{
    QCPPainter painter(&device);
    painter.setMode(QCPPainter::pmVectorized);
    painter.setRenderHint(QPainter::LosslessImageRendering);
    const QSize grid = sheetGrid(page.figures.size());
    const QSizeF size = pixelSize(page.millimetres, layoutDpi);
    const double shrink = std::min({1.0, size.width() / (grid.width() * smallestFigure.width()),
                                    size.height() / (grid.height() * smallestFigure.height())});
    painter.scale(scale * shrink, scale * shrink);
    const QRect whole({}, (size / shrink).toSize());
    painter.fillRect(whole, Qt::white);
    const QRect room = paintCaption(painter, page.caption, whole - QMargins(1, 1, 1, 1) * pageMargin);

    const int gap = 2 * pageMargin;
    const QSize step((room.width() + gap) / grid.width(), (room.height() + gap) / grid.height());
    int index = 0;
    for (const Figure& figure : page.figures) {
        const QPoint corner(index % grid.width() * step.width(), index / grid.width() * step.height());
        const QString letter = page.figures.size() > 1 ? QString("(%1) ").arg(QChar('a' + index)) : QString();
        paintFigure(painter, figure, letter + figure.title, {room.topLeft() + corner, step - QSize(gap, gap)},
                    oversampling);
        ++index;
    }
}

} // namespace

QSizeF usualPageSize(std::size_t figures)
{
    const QSize grid = sheetGrid(figures);
    return figures > 1 ? QSizeF(105.0 * grid.width(), 85.0 * grid.height() + 10.0) : QSizeF(125.0, 105.0);
}

QSize pixelSize(QSizeF millimetres, int dpi)
{
    return (millimetres * dpi / millimetresPerInch).toSize();
}

QImage pageImage(const Page& page, int dpi)
{
    constexpr Index mostPixels = 120'000'000;
    const QSize size = pixelSize(page.millimetres, dpi);
    if (Index{size.width()} * size.height() > mostPixels) {
        throw InputError("the image would have more than 120 million pixels: choose a smaller size or fewer dpi");
    }
    QImage image(size, QImage::Format_RGB32);
    image.fill(Qt::white);
    paintPage(image, page, static_cast<double>(dpi) / layoutDpi, 1);
    const int dotsPerMetre = qRound(dpi * 1000.0 / millimetresPerInch);
    image.setDotsPerMeterX(dotsPerMetre);
    image.setDotsPerMeterY(dotsPerMetre);
    return image;
}

QByteArray pagePdf(const Page& page)
{
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    QPdfWriter writer(&buffer);
    writer.setCreator("SpAMM Explorer");
    writer.setResolution(layoutDpi);
    writer.setPageSize(QPageSize(page.millimetres, QPageSize::Millimeter, {}, QPageSize::ExactMatch));
    writer.setPageMargins({});
    paintPage(writer, page, 1.0, vectorOversampling);
    return buffer.data();
}

QByteArray pageSvg(const Page& page)
{
    QBuffer buffer;
    QSvgGenerator generator;
    generator.setOutputDevice(&buffer);
    generator.setResolution(layoutDpi);
    generator.setSize(pixelSize(page.millimetres, layoutDpi));
    generator.setViewBox(QRect({}, generator.size()));
    generator.setTitle(page.figures.size() == 1 ? page.figures.front().title : "SpAMM Explorer");
    generator.setDescription("Made with SpAMM Explorer");
    paintPage(generator, page, 1.0, vectorOversampling);
    return buffer.data();
}

} // namespace spamm::ui
