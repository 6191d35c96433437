#include "ui/widgets/summary_bar.h"

#include "ui/text/summary.h"
#include "ui/widgets/common.h"
#include "ui/widgets/paragraph_stack.h"

#include <QBoxLayout>
#include <QLabel>
#include <QToolButton>

namespace spamm::ui {

SummaryBar::SummaryBar(const Exploration& exploration, const QList<QAction*>& actions, QAction* saveResult)
    : m_headline(paragraph("headline", "heading")),
      m_details(paragraph("details", "muted")),
      m_product(paragraph("product", "muted")),
      m_warnings(paragraph("warnings", "warning")),
      m_saveResult(buttonFor(saveResult))
{
    setProperty("role", "card");
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(12, 7, 10, 7);
    row->addWidget(new ParagraphStack({m_headline, m_details, m_product, m_warnings}), 1);
    m_saveResult->setObjectName("saveResult");
    row->addWidget(m_saveResult);
    for (QAction* action : actions) {
        row->addWidget(buttonFor(action));
    }
    connect(&exploration, &Exploration::changed, this, [this, &exploration] { display(exploration.state()); });
    display(exploration.state());
}

void SummaryBar::display(const State& state)
{
    const Summary summary = summaryOf(state);
    const bool outdated = state.prepared() != nullptr && (state.outdated || state.cutLagging);
    m_headline->setText((outdated ? "Earlier settings: " : "") + summary.headline);
    m_headline->setEnabled(state.prepared() != nullptr && !outdated);
    m_details->setText(summary.details);
    m_details->setEnabled(m_headline->isEnabled());
    m_product->setText(summary.product);
    m_product->setEnabled(m_headline->isEnabled());
    m_product->setHidden(summary.product.isEmpty());
    m_saveResult->setHidden(state.session.problem.layer.has_value());
    m_warnings->setText(summary.warnings.join(' '));
    m_warnings->setHidden(summary.warnings.isEmpty());
}

} // namespace spamm::ui
