#include "ui/plot/canvas.h"

#include "ui/plot/map_painter.h"
#include "ui/plot/marks.h"
#include "ui/plot/ticks.h"

namespace spamm::ui {
namespace {

constexpr int tickLength = 4;
constexpr int labelGap = 3;
constexpr int edgeGap = 4;

class GivenTicker : public QCPAxisTicker {
public:
    GivenTicker(const Axis& axis, const Ticks& ticks) : m_labels(ticks.labels)
    {
        for (const double value : ticks.values) {
            m_major << std::clamp(axis.shareOf(value), 0.0, 1.0);
        }
        for (const double value : ticks.minorValues) {
            m_minor << axis.shareOf(value);
        }
    }

    void generate(const QCPRange& /*range*/, const QLocale& /*locale*/, QChar /*formatChar*/, int /*precision*/,
                  QVector<double>& ticks, QVector<double>* subTicks, QVector<QString>* tickLabels) override
    {
        ticks = m_major;
        if (subTicks) {
            *subTicks = m_minor;
        }
        if (tickLabels) {
            *tickLabels = m_labels;
        }
    }

private:
    QVector<double> m_major;
    QVector<double> m_minor;
    QStringList m_labels;
};

} // namespace

class Canvas::OverlayLayer : public QCPLayerable {
public:
    explicit OverlayLayer(Canvas& canvas) : QCPLayerable(&canvas, "legend"), m_canvas(&canvas) {}

protected:
    void applyDefaultAntialiasingHint(QCPPainter* /*painter*/) const override {}
    void draw(QCPPainter* painter) override { m_canvas->overlay().paint(*painter, 1); }

private:
    const Canvas* m_canvas;
};

Canvas::Canvas(QWidget* parent) : QCustomPlot(parent)
{
    new OverlayLayer(*this);
    // One buffer instead of three: nothing is drawn on the layer that has its own.
    layer("overlay")->setMode(QCPLayer::lmLogical);
    axisRect()->setAutoMargins(QCP::msNone);
    axisRect()->setMinimumMargins({});
    axisRect()->setMinimumSize(1, 1);
}

void Canvas::setFigure(const Figure& figure, const Theme& theme, const QFont& font)
{
    m_overlay.figure = figure;
    m_overlay.theme = theme;
    m_overlay.font = font;
    m_overlay.font.setPixelSize(QFontInfo(font).pixelSize());
    m_overlay.legendFont = m_overlay.font;
    m_overlay.legendFont.setPixelSize(qRound(0.92 * m_overlay.font.pixelSize()));

    const Chart* chart = figure.chart();
    setBackground(QBrush(theme.ground()));
    for (QCPAxis* axis : {xAxis, yAxis, xAxis2, yAxis2}) {
        styleAxis(*axis, chart != nullptr);
        axis->setVisible(figure.absence() == nullptr);
    }
    xAxis->grid()->setVisible(chart != nullptr);
    yAxis->grid()->setVisible(chart != nullptr);
    yAxis->setRangeReversed(chart == nullptr);
    yAxis2->setOffset(figure.map() ? colourBarOffset(*figure.map()) + colourBarWidth : 0);
    clearPlottables();
    if (chart) {
        addLines(*chart);
    }
}

QPicture Canvas::record(QSize size)
{
    QPicture picture;
    QCPPainter painter(&picture);
    painter.setMode(QCPPainter::pmVectorized);
    layer("legend")->setVisible(false);
    toPainter(&painter, size.width(), size.height());
    layer("legend")->setVisible(true);
    painter.end();
    return picture;
}

void Canvas::styleAxis(QCPAxis& axis, bool framed) const
{
    const QPen pen(m_overlay.theme.axis(), 1.0);
    axis.setRange(0.0, 1.0);
    axis.setBasePen(framed ? pen : QPen(Qt::NoPen));
    axis.setTickPen(pen);
    axis.setSubTickPen(pen);
    axis.setTickLength(0, tickLength);
    axis.setSubTickLength(0, tickLength / 2);
    axis.setTickLabelFont(m_overlay.font);
    axis.setTickLabelColor(m_overlay.theme.text());
    axis.setTickLabelPadding(labelGap);
    axis.setLabelFont(m_overlay.font);
    axis.setLabelColor(m_overlay.theme.text());
    axis.setLabelPadding(labelGap);
    axis.setNumberFormat("g");
    axis.setTicks(false);
    axis.setLabel({});
    axis.grid()->setPen(QPen(m_overlay.theme.grid(), 1.0));
    axis.grid()->setZeroLinePen(Qt::NoPen);
}

void Canvas::addLines(const Chart& chart)
{
    // The present run is listed first, and must lie on top of the pins.
    for (const bool isPresent : {false, true}) {
        for (const Series& series : chart.series) {
            if (!series.isHidden &&
                (series.style.ink == Ink::Primary && series.style.line != Line::Bars) == isPresent) {
                for (const Polyline& piece : piecesOf(series, chart.x, chart.axisOf(series))) {
                    addLine(piece, series.style);
                }
            }
        }
    }
    for (const Guide& guide : chart.guides) {
        addLine(guide.isHidden ? Polyline() : lineOf(guide, chart), guide.style);
    }
}

void Canvas::addLine(const Polyline& points, const Style& style)
{
    if (points.size() < 2 || style.line == Line::None) {
        return;
    }
    auto* curve = new QCPCurve(xAxis, yAxis);
    for (const Point& point : points) {
        curve->addData(point.x, point.y);
    }
    if (style.line == Line::Bars) {
        curve->setPen(Qt::NoPen);
        curve->setBrush(m_overlay.theme.colourOf(style.ink));
    } else {
        curve->setPen(penOf(style, m_overlay.theme));
    }
}

void Canvas::updateLayout()
{
    if (const Map* map = m_overlay.figure.map()) {
        layOut(*map);
    } else if (const Chart* chart = m_overlay.figure.chart()) {
        layOut(*chart);
    }
    QCustomPlot::updateLayout();
    // QCustomPlot measures upwards from the top of the last row of pixels.
    m_overlay.frame.rect = QRectF(axisRect()->rect()).translated(0, -1);
}

/// Sets the ticks for an axis of about this length, and returns the margin that its labels need.
int Canvas::labelAxis(QCPAxis& target, const Axis& axis, int length) const
{
    const QFontMetrics metrics(m_overlay.font);
    const bool upright = target.orientation() == Qt::Vertical;
    const auto widest = [&metrics](const Ticks& ticks) {
        int width = 0;
        for (const QString& label : ticks.labels) {
            width = std::max(width, metrics.horizontalAdvance(label));
        }
        return width;
    };
    Ticks ticks = ticksOf(axis, std::min(length / (2 * metrics.height()), 9));
    if (!upright) {
        ticks = ticksOf(axis, std::min(length / (widest(ticks) + metrics.height()), 9));
    }
    if (!upright && m_overlay.figure.map() && !ticks.values.empty()) {
        // A label at the very end would run into the swatch for zero.
        const double room = (1.0 - axis.shareOf(ticks.values.back())) * length + colourBarGap - labelGap;
        if (metrics.horizontalAdvance(ticks.labels.back()) > 2.0 * room) {
            ticks.labels.back().clear();
        }
    }
    target.setTicker(QSharedPointer<GivenTicker>::create(axis, ticks));
    target.setTicks(true);
    target.setLabel(axis.label);
    return tickLength + 2 * labelGap + (upright ? widest(ticks) : metrics.height()) + metrics.height() + edgeGap;
}

void Canvas::layOut(const Map& map)
{
    // Margins of a usual width keep the maps alike, and still while their labels change.
    const QFontMetrics metrics(m_overlay.font);
    const int beside = tickLength + 2 * labelGap + metrics.height() + edgeGap;
    const int bar = colourBarOffset(map) + colourBarWidth;
    QMargins margins(beside + metrics.horizontalAdvance("000"), metrics.height() / 2 + edgeGap,
                     bar + beside + metrics.horizontalAdvance("10⁻⁰⁰"), beside + metrics.height());
    QRect rect = mapRect(map, viewport() - margins);
    labelAxis(*xAxis, map.cols.axis, rect.width());
    margins.setLeft(std::max(margins.left(), labelAxis(*yAxis, map.rows.axis, rect.height())));
    margins.setRight(std::max(margins.right(), bar + labelAxis(*yAxis2, map.colours, rect.height())));
    rect = mapRect(map, viewport() - margins);
    axisRect()->setMargins(
        {rect.left(), rect.top(), viewport().right() - rect.right(), viewport().bottom() - rect.bottom()});
    m_overlay.frame = {{}, map.cols.axis, map.rows.axis, true};
}

void Canvas::layOut(const Chart& chart)
{
    const QFontMetrics metrics(m_overlay.font);
    m_overlay.legend = Legend(chart, QFontMetricsF(m_overlay.legendFont), viewport().width());
    const int top = qCeil(m_overlay.legend.height()) + metrics.height() / 2;
    const int height = viewport().height() - top - 3 * metrics.height();
    const int left = labelAxis(*yAxis, chart.y, height);
    const int right = chart.right ? labelAxis(*yAxis2, *chart.right, height) : metrics.horizontalAdvance("00%");
    axisRect()->setMargins({left, top, right, labelAxis(*xAxis, chart.x, viewport().width() - left - right)});
    m_overlay.frame = {{}, chart.x, chart.y, false};
}

} // namespace spamm::ui
