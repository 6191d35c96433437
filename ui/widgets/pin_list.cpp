#include "ui/widgets/pin_list.h"

#include "ui/figures/comparison.h"
#include "ui/plot/marks.h"
#include "ui/text/summary.h"
#include "ui/widgets/appearance.h"
#include "ui/widgets/common.h"

#include <QBoxLayout>
#include <QEvent>
#include <QLabel>
#include <QLineEdit>
#include <QToolButton>

namespace spamm::ui {
namespace {

/// Shows that a name goes on, which a plain field hides.
class NameField : public QLineEdit {
protected:
    void paintEvent(QPaintEvent* event) override
    {
        constexpr int textMargin = 3; // Where QLineEdit starts its text, with the border.
        const QRect room = rect().adjusted(textMargin, 0, -textMargin, 0);
        const QString elided = fontMetrics().elidedText(text(), Qt::ElideRight, room.width());
        if (hasFocus() || elided == text()) {
            QLineEdit::paintEvent(event);
        } else {
            QPainter(this).drawText(room, Qt::AlignVCenter, elided);
        }
    }
};

} // namespace

PinList::PinList(Exploration& exploration, const QList<QAction*>& buttons) : m_exploration(exploration)
{
    auto* head = new QHBoxLayout;
    head->setSpacing(4);
    head->addWidget(plainLabel("Compare", "heading"), 1);
    for (QAction* action : buttons) {
        head->addWidget(buttonFor(action));
    }
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(head);
    for (std::size_t run = 0; run <= maxPins; ++run) {
        m_rows.push_back(makeRow(run > 0 ? std::optional(run - 1) : std::nullopt));
        column->addWidget(m_rows.back().widget);
    }
    connect(&exploration, &Exploration::changed, this, &PinList::refresh);
    paintSwatches();
    refresh();
}

void PinList::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::StyleChange) {
        paintSwatches();
    }
    QWidget::changeEvent(event);
}

PinList::Row PinList::makeRow(std::optional<std::size_t> pin)
{
    const Row row{new QWidget, new QLabel, new NameField};
    row.name->setObjectName(pin ? QString("pinName%1").arg(*pin) : "runName");
    row.name->setProperty("role", "inline");
    connect(row.name, &QLineEdit::editingFinished, this, [this, pin, name = row.name] {
        if (name->isModified()) {
            name->setModified(false);
            m_exploration.nameRun(pin, name->text());
        }
    });
    auto* layout = new QHBoxLayout(row.widget);
    layout->setContentsMargins({});
    layout->setSpacing(2);
    layout->addWidget(row.swatch);
    layout->addWidget(row.name, 1);
    if (pin) {
        auto* remove = new QToolButton;
        remove->setObjectName(QString("unpin%1").arg(*pin));
        remove->setProperty("role", "flat");
        remove->setText("✕");
        remove->setToolTip("Remove these curves");
        connect(remove, &QToolButton::clicked, this, [this, index = *pin] { m_exploration.unpin(index); });
        layout->addWidget(remove);
    }
    return row;
}

void PinList::paintSwatches()
{
    constexpr int side = 14;
    for (std::size_t run = 0; run < m_rows.size(); ++run) {
        QPixmap swatch(QSize(side, side) * devicePixelRatioF());
        swatch.setDevicePixelRatio(devicePixelRatioF());
        swatch.fill(Qt::transparent);
        QPainter painter(&swatch);
        painter.setRenderHint(QPainter::Antialiasing);
        const Style style = styleOfRun(run);
        paintMark(painter, QPointF(side, side) / 2, style, currentTheme().colourOf(style.ink), 1.1);
        painter.end();
        m_rows[run].swatch->setPixmap(swatch);
    }
}

void PinList::refresh()
{
    const State& state = m_exploration.state();
    if (parentWidget()) {
        setHidden(state.session.iteration.has_value());
    }
    const std::vector<Run> runs =
        state.results && !state.session.pins.empty() ? runsOf(state, *state.results) : std::vector<Run>();
    for (std::size_t run = 0; run < m_rows.size(); ++run) {
        const Row& row = m_rows[run];
        row.widget->setVisible(run < runs.size());
        if (run >= runs.size() || row.name->isModified()) {
            continue;
        }
        if (row.name->text() != runs[run].label) {
            row.name->setText(runs[run].label);
            row.name->setCursorPosition(0);
        }
        const Curves& curves = *runs[run].curves;
        row.name->setToolTip(plainTip(fullLabel(curves) + '\n' + curves.device + "\nType over the name to change it."));
    }
}

} // namespace spamm::ui
