#include "ui/plot/map_painter.h"

#include <algorithm>
#include <cmath>

namespace spamm::ui {
namespace {

constexpr int lanesWidth = 32;

/// The visible part of the tiles from `first` to `last`, grown to a size that can be seen.
QRectF tileRect(const Frame& frame, Tile first, Tile last, QSizeF smallest)
{
    const auto corner = [&frame](Tile tile, double shift) {
        return frame.pixelOf({static_cast<double>(tile.col) + shift, static_cast<double>(tile.row) + shift});
    };
    const QRectF exact(corner(first, -0.5), corner(last, 0.5));
    QRectF grown({}, exact.size().expandedTo(smallest));
    grown.moveCenter(exact.center());
    return exact.intersects(frame.rect) ? grown & frame.rect : QRectF();
}

/// On a pale band, so in the colours of the light theme.
void paintStrip(QPainter& painter, const Map& map, const Strip& strip, const Frame& frame)
{
    const bool isRow = map.cols.dimension == Dimension::L;
    const auto piece = [&](Index first, Index last) {
        return isRow ? tileRect(frame, {strip.position, first}, {strip.position, last}, {1.0, 4.0})
                     : tileRect(frame, {first, strip.position}, {last, strip.position}, {4.0, 1.0});
    };
    const auto begin = strip.kept.begin();
    const auto end = strip.kept.end();
    const QRectF whole = piece(0, std::ssize(strip.kept) - 1);
    if (whole.isEmpty()) {
        return;
    }
    painter.fillRect(whole, QColor(255, 255, 255, 200));
    for (auto first = std::find(begin, end, true); first != end;) {
        const auto past = std::find(first, end, false);
        painter.fillRect(piece(first - begin, past - begin - 1), Theme{}.colourOf(Ink::Accent));
        first = std::find(past, end, true);
    }
    outline(painter, whole, Theme{}.text(), 0.75);
}

/// A lane for each device beside the map, marked along the rows that it gets.
void paintLanes(QPainter& painter, const Map& map, const Frame& frame, const Theme& theme, int oversampling)
{
    const QRectF lanes(frame.rect.right() + colourBarGap, frame.rect.top(), lanesWidth, frame.rect.height());
    outline(painter, lanes, theme.axis());
    paintPixels(painter, lanes, oversampling, [&](QSize size) {
        QImage image(static_cast<int>(map.devices), size.height(), QImage::Format_RGB32);
        image.fill(theme.ground());
        const auto rowAt = [&](int y) {
            return std::clamp<Index>(std::llround(map.rows.axis.valueAt((y + 0.5) / size.height())), 0,
                                     std::ssize(map.owners) - 1);
        };
        for (int y = 0; y < size.height(); ++y) {
            // A pixel that covers several rows shows them all.
            for (Index row = std::min(rowAt(y - 1) + 1, rowAt(y)); row <= rowAt(y); ++row) {
                image.setPixelColor(static_cast<int>(map.owners[row]), y, theme.colourOf(Ink::Primary));
            }
        }
        return image.scaled(size);
    });
    const double lineHeight = painter.fontMetrics().height();
    const QRectF numbers(lanes.left(), lanes.bottom() + 7.0, lanes.width(), lineHeight);
    painter.setPen(theme.text());
    painter.drawText(numbers, Qt::AlignLeft, "0");
    painter.drawText(numbers, Qt::AlignRight, QString::number(map.devices - 1));
    painter.drawText(numbers.translated(0, lineHeight + 3.0).adjusted(-lanesWidth, 0, lanesWidth, 0),
                     Qt::AlignHCenter | Qt::TextDontClip, map.ownerLabel);
}

/// Lines across the map where the device changes, unless they would be so many as to hide it.
void ruleOffDevices(QPainter& painter, const Map& map, const Frame& frame, const Theme& theme)
{
    constexpr double leastMeanSpacing = 10.0;
    QList<QLineF> lines;
    for (std::size_t row = 1; row < map.owners.size(); ++row) {
        const double y = frame.pixelOf({0.0, static_cast<double>(row) - 0.5}).y();
        if (map.owners[row] != map.owners[row - 1] && y > frame.rect.top() && y < frame.rect.bottom()) {
            lines.emplace_back(frame.rect.left(), y, frame.rect.right() + colourBarGap, y);
        }
    }
    if (static_cast<double>(lines.size()) * leastMeanSpacing <= frame.rect.height()) {
        painter.setPen(QPen(theme.colourOf(Ink::Accent), 1.0));
        painter.drawLines(lines);
    }
}

/// The tile rows of the selected site, and its tile columns where those are the same.
void paintLit(QPainter& painter, const Map& map, const Frame& frame, const Theme& theme)
{
    for (const Index lit : map.lit) {
        const Index last = std::max(map.values.rows(), map.values.cols());
        const bool hasColumns = !map.alongDiagonal && map.cols.elements == map.rows.elements;
        for (const QRectF& band : {tileRect(frame, {lit, -last}, {lit, last}, {1.0, 2.0}),
                                   hasColumns ? tileRect(frame, {0, lit}, {last, lit}, {2.0, 1.0}) : QRectF()}) {
            if (!band.isEmpty()) {
                outline(painter, band, theme.colourOf(Ink::Accent));
            }
        }
    }
}

void paintColourBar(QPainter& painter, const Map& map, const Frame& frame, const Theme& theme, int oversampling)
{
    const QRectF bar(frame.rect.right() + colourBarOffset(map), frame.rect.top(), colourBarWidth, frame.rect.height());
    paintRamp(painter, bar, map.colours, map.ramp, theme, oversampling);

    const double lineHeight = painter.fontMetrics().height();
    if (const double share = map.colours.shareOf(map.threshold); map.threshold > 0.0 && share >= 0.0 && share <= 1.0) {
        const double y = bar.bottom() - share * bar.height();
        // Within the bar, since the ticks have the room beside it.
        QRectF badge(bar.left(), y - 0.4 * lineHeight, bar.width(), 0.8 * lineHeight);
        badge.moveTop(std::clamp(badge.top(), bar.top(), std::max(bar.top(), bar.bottom() - badge.height())));
        painter.fillRect(badge, Qt::white);
        painter.setPen(QPen(Theme{}.colourOf(Ink::Accent), 2.0, Qt::SolidLine, Qt::FlatCap));
        painter.drawLine(QPointF(bar.left() - 6, y), QPointF(bar.left(), y));
        painter.drawText(badge.translated(0, -1), Qt::AlignCenter | Qt::TextDontClip, "τ");
    }
    const QRectF swatch(bar.left(), bar.bottom() + std::round(0.8 * lineHeight), bar.width(), bar.width());
    painter.fillRect(swatch, theme.zero());
    outline(painter, swatch, theme.axis());
    painter.setPen(theme.text());
    painter.drawText(QRectF(swatch.right() + 8, swatch.center().y() - lineHeight / 2, lineHeight, lineHeight),
                     Qt::AlignVCenter | Qt::TextDontClip, "0");
}

} // namespace

int colourBarOffset(const Map& map)
{
    return colourBarGap + (map.owners.empty() ? 0 : lanesWidth + colourBarGap);
}

QRect mapRect(const Map& map, QRect room)
{
    constexpr double mostOblong = 2.0;
    const double aspect = map.alongDiagonal ? 1.0
                                            : std::clamp(map.cols.axis.range.size() / map.rows.axis.range.size(),
                                                         1.0 / mostOblong, mostOblong);
    const QSize size = QSizeF(aspect, 1.0).scaled(room.size(), Qt::KeepAspectRatio).toSize();
    return {room.topLeft() + QPoint(room.width() - size.width(), room.height() - size.height()) / 2, size};
}

void paintMap(QPainter& painter, const Map& map, const Frame& frame, const Theme& theme, int oversampling,
              MapImageCache& cache)
{
    painter.setRenderHint(QPainter::Antialiasing);
    // Before the cells, or at a fractional scale it would tint the outermost ones.
    outline(painter, frame.rect, theme.axis());
    paintPixels(painter, frame.rect, oversampling, [&](QSize size) { return cache.imageOf(map, size, theme); });
    paintColourBar(painter, map, frame, theme, oversampling);
    if (!map.owners.empty()) {
        paintLanes(painter, map, frame, theme, oversampling);
        ruleOffDevices(painter, map, frame, theme);
    }
    paintLit(painter, map, frame, theme);
    if (map.strip) {
        paintStrip(painter, map, *map.strip, frame);
    }
    const Tile place = map.selected ? Tile{map.selected->row, map.placeOf(*map.selected)} : Tile{};
    if (const QRectF tile = map.selected ? tileRect(frame, place, place, {4.0, 4.0}) : QRectF(); !tile.isEmpty()) {
        outline(painter, tile, Qt::white, 3.0);
        outline(painter, tile, theme.colourOf(Ink::Accent), 2.0);
    }
}

} // namespace spamm::ui
