#include "ui/plot/page.h"

#include "ui/plot/canvas.h"

#include <QBuffer>
#include <QPdfWriter>
#include <QSvgGenerator>
#include <QtMath>

namespace spamm::ui {
namespace {

/// Pages are laid out in pixels of this size, whatever the format.
constexpr int layoutDpi = 96;
constexpr double millimetresPerInch = 25.4;
constexpr int vectorOversampling = 4;
constexpr int pageMargin = 6;
constexpr int titleFlags = Qt::AlignCenter | Qt::TextWordWrap;

/// With less room than this for each figure, text and lines shrink rather than crowd out the data.
constexpr QSizeF smallestFigure(340.0, 290.0);

QFont pageFont(int pixels, QFont::Weight weight = QFont::Normal)
{
    QFont font = QApplication::font();
    // An SVG names its font, and only Qt knows an alias such as "Sans Serif".
    font.setFamily(QFontInfo(font).family());
    font.setPixelSize(pixels);
    font.setWeight(weight);
    font.setHintingPreference(QFont::PreferNoHinting);
    return font;
}

constexpr double usualPoints = 9.0;
constexpr int labelPixels = 12;
constexpr double tallestSheet = 240.0;

/// Columns and rows.
QSize sheetGrid(std::size_t figures, int chosenColumns, double millimetres)
{
    constexpr double narrowestFigure = 58.0;
    const int count = std::max(static_cast<int>(figures), 1);
    const int usual = std::clamp(static_cast<int>(millimetres / narrowestFigure), 1, count == 3 || count > 8 ? 3 : 2);
    const int columns = std::min(count, chosenColumns > 0 ? chosenColumns : usual);
    return {columns, (count + columns - 1) / columns};
}

QSize gridOf(const Page& page)
{
    return sheetGrid(page.figures.size(), page.columns, page.millimetres.width());
}

/// Those of the layout that text needs to have the least size.
int leastPixels(double shrink)
{
    return qCeil(labelPixels * leastPoints / usualPoints / shrink - 1e-6);
}

QRect insideMargins(QRect whole)
{
    return whole - QMargins(1, 1, 1, 1) * pageMargin;
}

/// A file name can be wider than the page.
QTextOption captionOption()
{
    QTextOption option(Qt::AlignHCenter | Qt::AlignBottom);
    option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    return option;
}

int captionHeight(const QString& caption, const QFont& font, QRect room)
{
    QPicture scratch;
    QPainter painter(&scratch);
    painter.setFont(font);
    return qCeil(painter.boundingRect(room, caption, captionOption()).height());
}

/// Pixel for pixel: left to itself, a picture scales from the screen's resolution to the device's.
void replay(QPainter& painter, const QPicture& picture)
{
    const QPaintDevice& device = *painter.device();
    painter.save();
    painter.scale(1.0 * picture.logicalDpiX() / device.logicalDpiX(),
                  1.0 * picture.logicalDpiY() / device.logicalDpiY());
    painter.drawPicture(0, 0, picture);
    painter.restore();
}

} // namespace

double pointsOf(const Page& page)
{
    const QSize grid = gridOf(page);
    const QSizeF size = pixelSize(page.millimetres, layoutDpi);
    const double fitting = std::min({page.magnification, size.width() / (grid.width() * smallestFigure.width()),
                                     size.height() / (grid.height() * smallestFigure.height())});
    return std::max(page.points.value_or(usualPoints * fitting), leastPoints);
}

QSizeF usualPageSize(std::size_t figures, int columns, double width)
{
    if (figures <= 1) {
        return {125.0, 105.0};
    }
    const QSize grid = sheetGrid(figures, columns, width);
    const double height = std::round(0.85 * width / grid.width() * grid.height()) + 10.0;
    return {width, std::clamp(height, 50.0, tallestSheet)};
}

QSize pixelSize(QSizeF millimetres, int dpi)
{
    return (millimetres * dpi / millimetresPerInch).toSize();
}

PageLayout::PageLayout(const Page& page)
    : m_millimetres(page.millimetres),
      m_shrink(pointsOf(page) / usualPoints),
      m_whole({}, pixelSize(page.millimetres, layoutDpi) / m_shrink),
      m_caption(page.caption),
      m_captionFont(pageFont(std::max(10, leastPixels(m_shrink)))),
      m_titleFont(pageFont(13, QFont::DemiBold))
{
    QRect room = insideMargins(m_whole);
    if (!m_caption.isEmpty()) {
        room.adjust(0, 0, 0, -captionHeight(m_caption, m_captionFont, room) - pageMargin);
    }
    const QSize grid = gridOf(page);
    const int gap = 2 * pageMargin;
    const QSize step((room.width() + gap) / grid.width(), (room.height() + gap) / grid.height());
    int index = 0;
    for (const Figure& figure : page.figures) {
        const QPoint corner(index % grid.width() * step.width(), index / grid.width() * step.height());
        const QString letter = page.figures.size() > 1 ? QString("(%1) ").arg(QChar('a' + index)) : QString();
        addPanel(figure, (page.titled ? letter + figure.title : letter).trimmed(),
                 {room.topLeft() + corner, step - QSize(gap, gap)});
        ++index;
    }
}

void PageLayout::addPanel(const Figure& figure, const QString& title, QRect cell)
{
    Canvas canvas;
    canvas.setAntialiasedElements(QCP::aeAll);
    canvas.setFigure(figure, Theme{}, pageFont(labelPixels), leastPixels(m_shrink));
    const int titleHeight =
        title.isEmpty() ? 0 : QFontMetrics(m_titleFont).boundingRect(cell, titleFlags, title).height() + pageMargin;
    const QPicture axesAndLines = canvas.record({cell.width(), std::max(cell.height() - titleHeight, 1)});
    // A wide map leaves room above it, and its title stays with it.
    const int drop = figure.map() ? std::max(qRound(canvas.overlay().frame.rect.top()) - 2 * pageMargin, 0) : 0;
    m_panels.push_back({title,
                        {cell.left(), cell.top() + drop, cell.width(), titleHeight},
                        cell.topLeft() + QPoint(0, titleHeight),
                        axesAndLines,
                        canvas.overlay()});
}

void PageLayout::paint(QPaintDevice& device, double scale, int oversampling) const
{
    QPainter painter(&device);
    painter.setRenderHint(QPainter::LosslessImageRendering);
    painter.scale(scale * m_shrink, scale * m_shrink);
    painter.fillRect(m_whole, Qt::white);
    painter.setFont(m_captionFont);
    painter.setPen(Theme{}.mutedText());
    painter.drawText(insideMargins(m_whole), m_caption, captionOption());
    painter.setFont(m_titleFont);
    painter.setPen(Theme{}.text());
    for (const Panel& panel : m_panels) {
        painter.save();
        painter.translate(panel.corner);
        replay(painter, panel.axesAndLines);
        panel.overlay.paint(painter, oversampling);
        painter.restore();
        painter.drawText(panel.titleRect, titleFlags, panel.title);
    }
}

QImage PageLayout::image(int dpi) const
{
    constexpr Index mostPixels = 120'000'000;
    const QSize size = pixelSize(m_millimetres, dpi);
    if (Index{size.width()} * size.height() > mostPixels) {
        throw InputError("the image would have more than 120 million pixels: choose a smaller size or fewer dpi");
    }
    QImage image(size, QImage::Format_RGB32);
    image.fill(Qt::white);
    paint(image, static_cast<double>(dpi) / layoutDpi, 1);
    const int dotsPerMetre = qRound(dpi * 1000.0 / millimetresPerInch);
    image.setDotsPerMeterX(dotsPerMetre);
    image.setDotsPerMeterY(dotsPerMetre);
    return image;
}

QByteArray PageLayout::pdf() const
{
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    QPdfWriter writer(&buffer);
    writer.setCreator("SpAMM Explorer");
    writer.setResolution(layoutDpi);
    writer.setPageSize(QPageSize(m_millimetres, QPageSize::Millimeter, {}, QPageSize::ExactMatch));
    writer.setPageMargins({});
    paint(writer, 1.0, vectorOversampling);
    return buffer.data();
}

QByteArray PageLayout::svg() const
{
    QBuffer buffer;
    QSvgGenerator generator;
    generator.setOutputDevice(&buffer);
    generator.setResolution(layoutDpi);
    generator.setSize(pixelSize(m_millimetres, layoutDpi));
    generator.setViewBox(QRect({}, generator.size()));
    generator.setTitle(m_panels.size() == 1 ? m_panels.front().title : "SpAMM Explorer");
    generator.setDescription("Made with SpAMM Explorer");
    paint(generator, 1.0, vectorOversampling);
    const QByteArray family = "font-family=\"" + m_titleFont.family().toUtf8();
    // Qt passes on control characters, which XML forbids.
    buffer.buffer().removeIf(
        [](char byte) { return static_cast<unsigned char>(byte) < ' ' && byte != '\n' && byte != '\t'; });
    return buffer.buffer().replace(family + '"', family + ", sans-serif\"");
}

} // namespace spamm::ui
