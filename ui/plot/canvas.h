#pragma once

#include "ui/plot/overlay.h"
#include "ui/plot/polylines.h"

#include <QPicture>
#include <qcustomplot.h>

namespace spamm::ui {

/// Draws a map or a chart, on the screen or into an export. QCustomPlot lays out and draws the axes and the lines.
/// It works in shares of each axis, from 0 to 1: its own log axes cannot span the 300 decades that products can.
/// This header is slow to compile, so few files include it.
class Canvas : public QCustomPlot {
public:
    explicit Canvas(QWidget* parent = nullptr);

    /// Takes effect at the next redraw() or record(). The legend is a little smaller than the font, down to
    /// `leastPixels`.
    void setFigure(const Figure& figure, const Theme& theme, const QFont& font, int leastPixels = 0);

    /// Draws only the overlay if the rest is as it was. That is the rule while the slider moves, and stroking one
    /// jagged line can take longer than all the rest of a step.
    void redraw();

    /// Lays the figure out for this size, and returns all of it but the overlay.
    QPicture record(QSize size);

    /// As last laid out.
    const Overlay& overlay() const { return m_overlay; }

protected:
    void updateLayout() override;

private:
    class OverlayLayer;

    /// All that decides what lies under the overlay, given the frame's place.
    struct Backdrop {
        std::vector<Axis> axes;
        std::vector<Stroke> strokes;
        bool isChart = false;
        bool isCloud = false;
        bool isDark = false;
        QFont font;
        int colourBarOffset = 0;

        bool operator==(const Backdrop&) const = default;
    };

    Backdrop backdropOfFigure() const;
    void styleAxis(QCPAxis& axis, bool framed) const;
    void addCurve(const Stroke& stroke);
    void layOut(const Map& map);
    void layOut(const Chart& chart);
    void layOut(const Cloud& cloud);
    int labelAxis(QCPAxis& target, const Axis& axis, int length) const;

    Overlay m_overlay;
    Backdrop m_backdrop;
    bool m_isBackdropDrawn = false;
};

} // namespace spamm::ui
