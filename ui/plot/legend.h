#pragma once

#include "ui/plot/theme.h"

#include <QFontMetricsF>
#include <QPainter>

namespace spamm::ui {

/// Entries that flow in centred lines above the chart, where they cover no data.
class Legend {
public:
    struct Entry {
        QString text;
        Style style;
        QRectF rect;
        QString name; ///< The text before it was wrapped. Empty where a click hides nothing.
        bool isOff = false;
    };

    Legend() = default;

    /// Where it would take over a third of the figure's height, it leaves out the entries that are off.
    Legend(const Chart& chart, const QFontMetricsF& metrics, QSizeF figure);

    const std::vector<Entry>& entries() const { return m_entries; }
    double height() const { return m_height; }

    /// Null where there is none that a click would switch.
    const Entry* entryAt(QPointF position) const;

    void paint(QPainter& painter, const Theme& theme) const;

private:
    int flow(double room, double width);
    void collect(const Chart& chart);
    void add(const QString& text, const Style& style, bool isOff);

    std::vector<Entry> m_entries;
    double m_height = 0.0;
};

} // namespace spamm::ui
