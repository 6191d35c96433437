#include "ui/widgets/findings_list.h"

#include "ui/text/answer.h"
#include "ui/text/number_text.h"
#include "ui/widgets/common.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QToolButton>

namespace spamm::ui {

void applyFinding(Exploration& exploration, const Finding& finding)
{
    if (finding.settings) {
        exploration.apply(*finding.settings, cutFor(finding, exploration.state()));
    }
}

FindingsList::FindingsList(Exploration& exploration, QAction* explain)
    : m_exploration(exploration),
      m_column(new QVBoxLayout),
      m_state(paragraph("findingsState", "muted")),
      m_explain(buttonFor(explain))
{
    setObjectName("findingsList");
    setWidget(new QWidget);
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setMinimumWidth(220);
    widget()->setAutoFillBackground(false);
    viewport()->setAutoFillBackground(false);
    m_explain->setObjectName("explain");
    widget()->setLayout(m_column);
    m_column->setContentsMargins(10, 6, 8, 4);
    m_column->setSpacing(8);
    auto* foot = new QHBoxLayout;
    foot->addWidget(m_state, 1);
    foot->addWidget(m_explain);
    m_column->addLayout(foot);
    m_column->addStretch();
    connect(&exploration, &Exploration::changed, this, &FindingsList::refresh);
}

void FindingsList::showEvent(QShowEvent* event)
{
    QScrollArea::showEvent(event);
    refresh();
}

void FindingsList::addRow()
{
    const std::size_t index = m_rows.size();
    const Row row{new QWidget, paragraph(QString("finding%1").arg(index)), new QPushButton("Apply")};
    row.apply->setObjectName(QString("apply%1").arg(index));
    auto* layout = new QHBoxLayout(row.widget);
    layout->setContentsMargins({});
    layout->addWidget(row.text, 1);
    layout->addWidget(row.apply, 0, Qt::AlignTop);
    m_column->insertWidget(static_cast<int>(index), row.widget);
    connect(row.apply, &QPushButton::clicked, this,
            [this, index] { applyFinding(m_exploration, Finding(m_findings.at(index))); });
    m_rows.push_back(row);
}

void FindingsList::refresh()
{
    if (!isVisible()) {
        return;
    }
    const State& state = m_exploration.state();
    m_findings = findingsOf(state);
    while (m_rows.size() < m_findings.size()) {
        addRow();
    }
    for (std::size_t index = 0; index < m_rows.size(); ++index) {
        const auto& [row, text, apply] = m_rows[index];
        row->setVisible(index < m_findings.size());
        if (index < m_findings.size()) {
            text->setText(toQString(m_findings[index].text));
            text->setToolTip(m_findings[index].command.empty() ? QString()
                                                               : plainTip(shownSource(m_findings[index].command)));
            apply->setVisible(m_findings[index].settings.has_value());
        }
    }
    widget()->setEnabled(state.isCurrent() && !state.cutLagging);
    const StoredPtr record = state.recordOf("explain");
    const bool isKnown = record && !record->isPartial && currentExplanation(state) != nullptr;
    const bool isOffered = state.results && !state.session.problem.layer && !state.isRecorded() && !isKnown;
    const bool isComing =
        state.asked.contains("explain") || (state.unasked == Unasked::Findings && m_exploration.busy());
    m_state->setText(isComing ? "Measuring…" : "Time this cut, and try other settings.");
    m_state->setVisible(isOffered);
    m_explain->setVisible(isOffered && !isComing);
}

} // namespace spamm::ui
