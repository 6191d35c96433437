#include "ui/plot/canvas.h"

#include "ui/plot/map_painter.h"
#include "ui/plot/marks.h"
#include "ui/plot/phase_strip.h"
#include "ui/plot/ticks.h"
#include "ui/plot/wrapping.h"

namespace spamm::ui {
namespace {

constexpr int tickLength = 4;
constexpr int labelGap = 3;
constexpr int edgeGap = 4;
constexpr const char* overlayLayer = "overlay"; ///< QCustomPlot gives it a buffer of its own.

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
    explicit OverlayLayer(Canvas& canvas) : QCPLayerable(&canvas, overlayLayer), m_canvas(&canvas) {}

protected:
    void applyDefaultAntialiasingHint(QCPPainter* /*painter*/) const override {}
    void draw(QCPPainter* painter) override { m_canvas->overlay().paint(*painter, 1); }

private:
    const Canvas* m_canvas;
};

Canvas::Canvas(QWidget* parent) : QCustomPlot(parent)
{
    new OverlayLayer(*this);
    // On the screen, a jagged curve takes a quarter of the time when it is drawn line by line.
    setPlottingHint(QCP::phFastPolylines);
    axisRect()->setAutoMargins(QCP::msNone);
    axisRect()->setMinimumMargins({});
    axisRect()->setMinimumSize(1, 1);
}

void Canvas::setFigure(const Figure& figure, const Theme& theme, const QFont& font, int leastPixels)
{
    m_overlay.figure = figure;
    m_overlay.theme = theme;
    m_overlay.font = font;
    m_overlay.font.setPixelSize(QFontInfo(font).pixelSize());
    m_overlay.legendFont = m_overlay.font;
    m_overlay.legendFont.setPixelSize(std::max(qRound(0.92 * m_overlay.font.pixelSize()), leastPixels));

    Backdrop backdrop = backdropOfFigure();
    if (backdrop == m_backdrop) {
        return;
    }
    m_backdrop = std::move(backdrop);
    m_isBackdropDrawn = false;
    setBackground(QBrush(theme.ground()));
    for (QCPAxis* axis : {xAxis, yAxis, xAxis2, yAxis2}) {
        styleAxis(*axis, m_backdrop.isChart);
        axis->setVisible(figure.absence() == nullptr && (figure.cloud() == nullptr || axis == yAxis2));
    }
    xAxis->grid()->setVisible(m_backdrop.isChart);
    yAxis->grid()->setVisible(m_backdrop.isChart);
    yAxis->setRangeReversed(!m_backdrop.isChart);
    yAxis2->setOffset(m_backdrop.isChart ? 0 : m_backdrop.colourBarOffset + colourBarWidth);
    clearPlottables();
    for (const Stroke& stroke : m_backdrop.strokes) {
        addCurve(stroke);
    }
}

void Canvas::redraw()
{
    if (std::exchange(m_isBackdropDrawn, true)) {
        // Another legend or map can move the frame.
        const QRect frame = axisRect()->rect();
        updateLayout();
        if (axisRect()->rect() == frame) {
            layer(overlayLayer)->replot();
            return;
        }
    }
    replot(rpQueuedRefresh);
}

QPicture Canvas::record(QSize size)
{
    QPicture picture;
    QCPPainter painter(&picture);
    painter.setMode(QCPPainter::pmVectorized);
    layer(overlayLayer)->setVisible(false);
    toPainter(&painter, size.width(), size.height());
    layer(overlayLayer)->setVisible(true);
    painter.end();
    return picture;
}

Canvas::Backdrop Canvas::backdropOfFigure() const
{
    Backdrop backdrop;
    backdrop.isDark = m_overlay.theme.dark;
    backdrop.font = m_overlay.font;
    if (const Map* map = m_overlay.figure.map()) {
        backdrop.axes = {map->cols.axis, map->rows.axis, map->colours};
        backdrop.colourBarOffset = colourBarOffset(*map);
    } else if (const Cloud* cloud = m_overlay.figure.cloud()) {
        backdrop.axes.assign(cloud->values ? 1 : 0, cloud->colours);
        backdrop.colourBarOffset = colourBarGap;
        backdrop.isCloud = true;
    } else if (const Chart* chart = m_overlay.figure.chart()) {
        backdrop.axes = {chart->x, chart->y};
        if (chart->right) {
            backdrop.axes.push_back(*chart->right);
        }
        backdrop.strokes = strokesOf(*chart);
        backdrop.isChart = true;
    }
    return backdrop;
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

void Canvas::addCurve(const Stroke& stroke)
{
    auto* curve = new QCPCurve(xAxis, yAxis);
    for (const Point& point : stroke.points) {
        curve->addData(point.x, point.y);
    }
    if (stroke.style.line == Line::Bars) {
        curve->setPen(Qt::NoPen);
        curve->setBrush(m_overlay.theme.colourOf(stroke.style.ink));
    } else {
        QPen pen = penOf(stroke.style, m_overlay.theme);
        pen.setCapStyle(pen.style() == Qt::SolidLine ? Qt::RoundCap : pen.capStyle()); // They join its lines.
        curve->setPen(pen);
    }
}

void Canvas::updateLayout()
{
    if (const Map* map = m_overlay.figure.map()) {
        layOut(*map);
    } else if (const Chart* chart = m_overlay.figure.chart()) {
        layOut(*chart);
    } else if (const Cloud* cloud = m_overlay.figure.cloud()) {
        layOut(*cloud);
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
        ticks = ticksOf(axis, std::min(length / (widest(ticks) + metrics.height() / 2), 9));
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
    const QStringList lines = wrapped(axis.label, QFontMetricsF(metrics), length + 2 * metrics.height());
    target.setLabel(lines.join('\n'));
    return tickLength + 2 * labelGap + (upright ? widest(ticks) : metrics.height()) +
           static_cast<int>(lines.size()) * metrics.lineSpacing() + edgeGap;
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
    margins.setBottom(std::max(margins.bottom(), labelAxis(*xAxis, map.cols.axis, rect.width())));
    margins.setLeft(std::max(margins.left(), labelAxis(*yAxis, map.rows.axis, rect.height())));
    margins.setRight(std::max(margins.right(), bar + labelAxis(*yAxis2, map.colours, rect.height())));
    rect = mapRect(map, viewport() - margins);
    axisRect()->setMargins(
        {rect.left(), rect.top(), viewport().right() - rect.right(), viewport().bottom() - rect.bottom()});
    m_overlay.frame = {{}, map.cols.axis, map.rows.axis, true};
}

void Canvas::layOut(const Cloud& cloud)
{
    const QFontMetrics metrics(m_overlay.font);
    const int gap = metrics.height() / 2 + edgeGap;
    // A margin of a usual width keeps the structure still while its colours change.
    int right = tickLength + 2 * labelGap + metrics.height() + edgeGap + metrics.horizontalAdvance("0000");
    if (cloud.values) {
        right = std::max(right, labelAxis(*yAxis2, cloud.colours, viewport().height() - 2 * gap));
    }
    axisRect()->setMargins({edgeGap, gap, colourBarGap + colourBarWidth + right, gap});
    m_overlay.frame = {};
}

void Canvas::layOut(const Chart& chart)
{
    const QFontMetrics metrics(m_overlay.font);
    m_overlay.legend = Legend(chart, QFontMetricsF(m_overlay.legendFont), viewport().size());
    const int top = qCeil(m_overlay.legend.height() + heightOfPhases(chart, QFontMetricsF(m_overlay.legendFont))) +
                    (chart.phases.empty() ? metrics.height() / 2 : edgeGap);
    const int height = viewport().height() - top - 3 * metrics.height();
    const int left = labelAxis(*yAxis, chart.y, height);
    const int right = chart.right ? labelAxis(*yAxis2, *chart.right, height) : metrics.horizontalAdvance("00%");
    axisRect()->setMargins({left, top, right, labelAxis(*xAxis, chart.x, viewport().width() - left - right)});
    m_overlay.frame = {{}, chart.x, chart.y, false};
}

} // namespace spamm::ui
