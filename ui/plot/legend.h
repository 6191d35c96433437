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
    };

    Legend() = default;
    Legend(const Chart& chart, const QFontMetricsF& metrics, double width);

    const std::vector<Entry>& entries() const { return m_entries; }
    double height() const { return m_entries.empty() ? 0.0 : m_entries.back().rect.bottom(); }

    void paint(QPainter& painter, const Theme& theme) const;

private:
    int flow(double room, double width);
    void collect(const Chart& chart);
    void add(const QString& text, const Style& style);

    std::vector<Entry> m_entries;
};

} // namespace spamm::ui
