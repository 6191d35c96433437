#pragma once

#include "ui/plot/frame.h"
#include "ui/plot/legend.h"
#include "ui/plot/polylines.h"

#include <qcustomplot.h>

namespace spamm::ui {

/// Draws a map or a chart, on the screen or into an export. QCustomPlot lays out and draws the axes and the lines.
/// It works in shares of each axis, from 0 to 1: its own log axes cannot span the 300 decades that products can.
/// This header is slow to compile, so few files include it.
class Canvas : public QCustomPlot {
public:
    explicit Canvas(QWidget* parent = nullptr);

    /// Takes effect at the next replot() or toPainter().
    void setFigure(const Figure& figure, const Theme& theme, const QFont& font);

    /// See paintMap().
    void setOversampling(int factor) { m_oversampling = factor; }

    /// As last laid out.
    const Frame& frame() const { return m_frame; }

protected:
    void updateLayout() override;

private:
    class Overlay;

    void styleAxis(QCPAxis& axis, bool framed);
    void addLines(const Chart& chart);
    void addLine(const Polyline& points, const Style& style);
    void layOut(const Map& map);
    void layOut(const Chart& chart);
    int labelAxis(QCPAxis& target, const Axis& axis, int length);
    void paintOverlay(QPainter& painter) const;

    Figure m_figure;
    Theme m_theme;
    QFont m_font;
    QFont m_legendFont;
    Frame m_frame;
    Legend m_legend;
    int m_oversampling = 1;
};

} // namespace spamm::ui
