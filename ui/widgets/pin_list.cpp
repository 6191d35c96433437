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

PinList::PinList(Exploration& exploration, const QList<QAction*>& buttons, QAction* clear)
    : m_exploration(exploration), m_clear(buttonFor(clear))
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
    m_clear->setObjectName("clearPins");
    m_clear->setProperty("role", "flat");
    column->addWidget(m_clear, 0, Qt::AlignRight);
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
    Row row{new QWidget, new QLabel, new NameField};
    row.name->setObjectName(pin ? QString("pinName%1").arg(*pin) : "runName");
    row.name->setProperty("role", "inline");
    connect(row.name, &QLineEdit::editingFinished, this, [this, pin, name = row.name] {
        if (name->isModified()) {
            name->setModified(false);
            rename(pin, name->text());
        }
    });
    auto* layout = new QHBoxLayout(row.widget);
    layout->setContentsMargins({});
    layout->setSpacing(2);
    layout->addWidget(row.swatch);
    layout->addWidget(row.name, 1);
    const auto addButton = [&](const QString& name, const QString& text, const QString& help) {
        auto* button = new QToolButton;
        button->setObjectName(name + QString::number(pin.value_or(0)));
        button->setProperty("role", "flat");
        button->setText(text);
        button->setToolTip(help);
        layout->addWidget(button);
        return button;
    };
    if (pin) {
        QToolButton* back = addButton("restore", "↩", "Return to these settings");
        row.restore = back;
        connect(back, &QToolButton::clicked, this, [this, index = *pin] { restore(index); });
        connect(addButton("unpin", "✕", "Remove these curves"), &QToolButton::clicked, this, [this, index = *pin] {
            m_exploration.edit({"Unpin"}, [index](Session& session) {
                session.pins.erase(session.pins.begin() + static_cast<std::ptrdiff_t>(index));
            });
        });
    }
    return row;
}

void PinList::rename(std::optional<std::size_t> pin, const QString& name)
{
    m_exploration.edit({"Rename"}, [&](Session& session) {
        (pin ? session.pins.at(*pin).name : session.runName) = name.simplified();
    });
}

void PinList::restore(std::size_t pin)
{
    m_exploration.edit({"Settings"}, [pin](Session& session) {
        if (const std::optional<Request> request = session.pins.at(pin).request) {
            session.take(*request);
            session.namesPrecision = true;
        }
    });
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
    m_clear->setHidden(runs.empty());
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
        if (row.restore) {
            row.restore->setEnabled(curves.request.has_value());
        }
        row.name->setToolTip(plainTip(fullLabel(curves) + '\n' + curves.device + "\nType over the name to change it."));
    }
}

} // namespace spamm::ui
