#include "ui/plot/legend.h"

#include "ui/plot/marks.h"
#include "ui/plot/wrapping.h"

#include <algorithm>

namespace spamm::ui {
namespace {

constexpr double textGap = 4.0;
constexpr double entryGap = 11.0;

double sampleWidth(const Style& style)
{
    if (style.line == Line::None || style.line == Line::Bars) {
        return 10.0;
    }
    // Dashes must show on either side of a mark.
    return style.mark == Mark::None || style.line == Line::Solid ? 17.0 : 28.0;
}

} // namespace

Legend::Legend(const Chart& chart, const QFontMetricsF& metrics, QSizeF figure)
{
    collect(chart);
    const double width = figure.width();
    constexpr double margin = 4.0;
    double room = width - 2 * margin;
    for (Entry& entry : m_entries) {
        const double lead = sampleWidth(entry.style) + textGap;
        entry.text = wrapped(entry.text, metrics, room - lead).join('\n');
        entry.rect.setSize(metrics.size(0, entry.text) + QSizeF(lead, 1.0));
    }
    flow(room, width);
    if (3 * m_height > figure.height()) {
        std::erase_if(m_entries, [](const Entry& entry) { return entry.isOff; });
    }
    // The narrowest flow with as few lines is the one whose lines are most alike.
    const int fewestLines = flow(room, width);
    while (fewestLines > 1 && room > entryGap && flow(room - entryGap, width) == fewestLines) {
        room -= entryGap;
    }
    flow(room, width);
}

/// Breaks the entries into lines no longer than `room`, centres these on `width`, and returns how many there are.
int Legend::flow(double room, double width)
{
    int lines = 0;
    double top = 2.0;
    for (auto first = m_entries.begin(); first != m_entries.end(); ++lines) {
        double length = first->rect.width();
        auto past = std::next(first);
        for (; past != m_entries.end() && length + entryGap + past->rect.width() <= room; ++past) {
            length += entryGap + past->rect.width();
        }
        m_height = top;
        for (double left = (width - length) / 2; first != past; ++first) {
            first->rect.moveTo(left, top);
            left = first->rect.right() + entryGap;
            m_height = std::max(m_height, first->rect.bottom());
        }
        top = m_height;
    }
    return lines;
}

void Legend::collect(const Chart& chart)
{
    for (const Series& series : chart.series) {
        // A run stands for all its curves, in the style of the first.
        const auto known = std::ranges::find(m_entries, series.run, &Entry::text);
        add(series.run, known == m_entries.end() ? series.style : known->style, series.isHidden);
    }
    for (const Series& series : chart.series) {
        Style own = series.style;
        own.ink = series.isLevel() ? Ink::Neutral : own.ink; // A level may have the ink of its run.
        const Style ofAnyRun{Ink::Neutral, own.isMinor ? own.line : Line::Solid,
                             own.line == Line::None ? own.mark : Mark::None};
        add(series.name, series.run.isEmpty() ? own : ofAnyRun, series.isHidden);
    }
    for (const Guide& guide : chart.guides) {
        add(guide.name, guide.style, guide.isHidden);
    }
    const auto hasZero = [&](const Series& series) {
        const auto isZero = [&](Point point) { return isZeroOnLogAxis(point, chart.x, chart.axisOf(series)); };
        return !series.isHidden && std::ranges::any_of(series.points, isZero);
    };
    if (chart.marksZeros && std::ranges::any_of(chart.series, hasZero)) {
        m_entries.push_back({"zero", {Ink::Neutral, Line::None, Mark::Zero}, {}, {}});
    }
}

void Legend::add(const QString& text, const Style& style, bool isOff)
{
    const auto same =
        std::ranges::find_if(m_entries, [&](const Entry& entry) { return entry.text == text && entry.style == style; });
    if (same != m_entries.end()) {
        same->isOff = same->isOff && isOff;
    } else if (!text.isEmpty()) {
        m_entries.push_back({text, style, {}, text, isOff});
    }
}

const Legend::Entry* Legend::entryAt(QPointF position) const
{
    const auto entry = std::ranges::find_if(
        m_entries, [&](const Entry& one) { return !one.name.isEmpty() && one.rect.contains(position); });
    return entry == m_entries.end() ? nullptr : &*entry;
}

void Legend::paint(QPainter& painter, const Theme& theme) const
{
    painter.setRenderHint(QPainter::Antialiasing);
    for (const auto& [text, style, rect, name, isOff] : m_entries) {
        painter.setOpacity(isOff ? 0.35 : 1.0);
        const double half = sampleWidth(style) / 2;
        const QPointF centre(rect.left() + half, rect.center().y());
        if (style.line == Line::Bars) {
            painter.fillRect(QRectF(centre - QPointF(4.5, 4.5), QSizeF(9, 9)), theme.colourOf(style.ink));
        } else if (style.line != Line::None) {
            painter.setPen(penOf(style, theme));
            painter.drawLine(centre - QPointF(half, 0), centre + QPointF(half, 0));
        }
        paintMark(painter, centre, style, theme.colourOf(style.ink));
        painter.setPen(theme.text());
        painter.drawText(rect.adjusted(2 * half + textGap, 0, 0, 0), Qt::AlignVCenter | Qt::TextDontClip, text);
    }
    painter.setOpacity(1.0);
}

} // namespace spamm::ui
