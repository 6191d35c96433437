#include "ui/widgets/figure_view.h"

#include "ui/plot/canvas.h"
#include "ui/widgets/appearance.h"
#include "ui/widgets/common.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

namespace spamm::ui {

/// Lies over the canvas. It pales an outdated figure and says so, and shows the focus, which Copy and Export follow.
class FigureView::Veil : public QWidget {
public:
    explicit Veil(FigureView& view) : QWidget(&view), m_view(&view)
    {
        setObjectName("veil");
        setAttribute(Qt::WA_TransparentForMouseEvents);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override
    {
        const Theme theme = currentTheme();
        QPainter painter(this);
        if (const QString& reason = m_view->m_figure.outdated; !reason.isEmpty()) {
            QColor haze = theme.ground();
            haze.setAlphaF(0.6F);
            // Qt hands a higher fill to other threads, and waits for them while a job has every core.
            constexpr int bandHeight = 24;
            for (int top = 0; top < height(); top += bandHeight) {
                painter.fillRect(0, top, width(), bandHeight, haze);
            }
            painter.setRenderHint(QPainter::Antialiasing);
            QRectF badge(QPointF(), fontMetrics().size(0, reason) + QSizeF(20, 8));
            badge.moveCenter(m_view->frame().rect.center());
            painter.setPen(theme.axis());
            painter.setBrush(theme.ground());
            painter.drawRoundedRect(badge, badge.height() / 2, badge.height() / 2);
            painter.setPen(theme.text());
            painter.drawText(badge, Qt::AlignCenter, reason);
        }
        if (m_view->m_figure.isPartial) {
            painter.setPen(theme.colourOf(Ink::Accent));
            painter.drawText(rect() - QMargins(6, 0, 0, 3), Qt::AlignLeft | Qt::AlignBottom, "Unfinished");
        }
        if (m_view->hasFocus()) {
            painter.setRenderHint(QPainter::Antialiasing);
            painter.setPen(theme.colourOf(Ink::Primary));
            painter.setBrush(Qt::NoBrush);
            painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4);
        }
    }

private:
    const FigureView* m_view;
};

FigureView::FigureView()
    : m_canvas(new Canvas(this)),
      m_veil(new Veil(*this)),
      m_reason(paragraph("reason", "muted")),
      m_remedyButton(new QPushButton)
{
    setMinimumSize(220, 150);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setMouseTracking(true);
    m_canvas->setAttribute(Qt::WA_TransparentForMouseEvents);
    m_canvas->setAttribute(Qt::WA_OpaquePaintEvent);
    m_canvas->setFocusPolicy(Qt::NoFocus);
    m_reason->setAlignment(Qt::AlignCenter);
    m_remedyButton->setObjectName("remedy");
    m_remedyButton->hide();

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(24, 0, 24, 12);
    column->setSpacing(12);
    column->addStretch();
    column->addWidget(m_reason);
    column->addWidget(m_remedyButton, 0, Qt::AlignCenter);
    column->addStretch();

    m_drawing.setSingleShot(true);
    connect(&m_drawing, &QTimer::timeout, this, &FigureView::draw);
    connect(m_remedyButton, &QPushButton::clicked, this, [this] { m_remedy->trigger(); });
    m_drawing.start();
}

void FigureView::setFigure(Figure figure)
{
    if (figure != m_figure) {
        m_figure = std::move(figure);
        m_drawing.start();
    }
}

void FigureView::setRemedy(QAction* action)
{
    m_remedy = action;
    m_remedyButton->setText(action ? action->text().remove('&') : QString());
    m_remedyButton->setVisible(action != nullptr && m_figure.absence() != nullptr);
}

const Frame& FigureView::frame() const
{
    return m_canvas->overlay().frame;
}

const Legend& FigureView::legend() const
{
    return m_canvas->overlay().legend;
}

void FigureView::resizeEvent(QResizeEvent* /*event*/)
{
    m_canvas->setGeometry(rect());
    m_veil->setGeometry(rect());
}

void FigureView::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::StyleChange || event->type() == QEvent::FontChange) {
        m_drawing.start();
    }
    QWidget::changeEvent(event);
}

void FigureView::focusInEvent(QFocusEvent* /*event*/)
{
    updateVeil();
}

void FigureView::focusOutEvent(QFocusEvent* /*event*/)
{
    updateVeil();
}

void FigureView::draw()
{
    const Absence* absence = m_figure.absence();
    m_reason->setText(absence ? absence->reason : QString());
    m_reason->setVisible(absence != nullptr);
    setAccessibleName(m_figure.title);
    setFocusPolicy(absence ? Qt::NoFocus : Qt::StrongFocus);
    m_canvas->setVisible(absence == nullptr);
    m_canvas->setFigure(m_figure, currentTheme(), font());
    if (!absence) {
        // The window may have moved to a screen of another density.
        m_canvas->setBufferDevicePixelRatio(devicePixelRatioF());
        m_canvas->redraw();
    }
    updateVeil();
    emit drawn();
}

void FigureView::updateVeil()
{
    m_veil->setVisible(m_figure.absence() == nullptr && (hasFocus() || !m_figure.isExportable()));
    m_veil->update();
}

} // namespace spamm::ui
