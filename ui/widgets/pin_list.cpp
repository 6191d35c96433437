#include "ui/widgets/pin_list.h"

#include "ui/figures/comparison.h"
#include "ui/text/summary.h"
#include "ui/widgets/appearance.h"
#include "ui/widgets/common.h"

#include <QBoxLayout>
#include <QEvent>
#include <QLabel>
#include <QToolButton>

namespace spamm::ui {

PinList::PinList(Exploration& exploration, QAction* pin)
    : m_exploration(exploration), m_hint(paragraph("pinHint", "muted"))
{
    m_hint->setText("Pin the curves, then change a setting to see both.");
    auto* head = new QHBoxLayout;
    head->addWidget(plainLabel("Compare", "heading"), 1);
    head->addWidget(buttonFor(pin));
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(2);
    column->addLayout(head);
    column->addWidget(m_hint);
    for (std::size_t index = 0; index < maxPins; ++index) {
        m_rows.push_back(makeRow(index));
        column->addWidget(m_rows.back().widget);
    }
    connect(&exploration, &Exploration::changed, this, &PinList::refresh);
    refresh();
}

void PinList::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::StyleChange) {
        refresh();
    }
    QWidget::changeEvent(event);
}

PinList::Row PinList::makeRow(std::size_t index)
{
    const Row row{new QWidget, new QLabel, plainLabel()};
    row.label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* remove = new QToolButton;
    remove->setObjectName(QString("unpin%1").arg(index));
    remove->setProperty("role", "flat");
    remove->setText("✕");
    remove->setToolTip("Remove these curves");
    connect(remove, &QToolButton::clicked, this, [this, index] { m_exploration.unpin(index); });
    auto* layout = new QHBoxLayout(row.widget);
    layout->setContentsMargins({});
    layout->addWidget(row.swatch);
    layout->addWidget(row.label, 1);
    layout->addWidget(remove);
    return row;
}

void PinList::refresh()
{
    const std::vector<Curves>& pins = m_exploration.state().session.pins;
    if (parentWidget()) {
        setHidden(m_exploration.state().session.iteration.has_value());
    }
    m_hint->setVisible(pins.empty());
    for (std::size_t index = 0; index < m_rows.size(); ++index) {
        const Row& row = m_rows[index];
        row.widget->setVisible(index < pins.size());
        if (index < pins.size()) {
            QPixmap swatch(10, 10);
            swatch.fill(currentTheme().colourOf(inkOfPin(index)));
            row.swatch->setPixmap(swatch);
            const QString label = fullLabel(pins[index]);
            row.label->setText(fontMetrics().elidedText(label, Qt::ElideRight, width() - 50));
            row.label->setToolTip(plainTip(label + '\n' + pins[index].device));
        }
    }
}

} // namespace spamm::ui
