#include "ui/widgets/answer_bar.h"

#include "ui/text/answer.h"
#include "ui/text/number_text.h"
#include "ui/widgets/common.h"
#include "ui/widgets/findings_list.h"

#include <QGridLayout>
#include <QLabel>
#include <QPushButton>

namespace spamm::ui {
namespace {

QString hintFor(const Session& session)
{
    if (!session.iteration) {
        return "Drag the slider, or type the relative error that you can accept. Drop a file here to explore your own "
               "matrix.";
    }
    return session.iteration->isComplete()
               ? "Type the relative error that you can accept, or press ▶ to watch the steps."
               : "Enter the number of occupied orbitals in the side bar, or choose another Job there.";
}

} // namespace

AnswerBar::AnswerBar(Exploration& exploration, QWidget* extra)
    : m_exploration(exploration), m_next(paragraph("nextStep")), m_apply(new QPushButton("Appl&y"))
{
    setProperty("role", "card");
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(12, 3, 10, 4);
    grid->setVerticalSpacing(0);
    QFont large = font();
    large.setPixelSize(qRound(1.9 * fontInfo().pixelSize()));
    large.setWeight(QFont::DemiBold);
    const std::array names{"shareKept", "answerError", "gain"};
    const std::array longestLabels{"of the products kept  ", "relative error, estimated ",
                                   "expected gain over dense  "};
    for (int column = 0; column < 3; ++column) {
        QLabel* value = m_values.at(column) = plainLabel();
        QLabel* label = m_labels.at(column) = plainLabel({}, "muted");
        value->setObjectName(names.at(column));
        value->setFont(large);
        // With a fixed size, a new number does not have the window laid out again.
        const int width = fontMetrics().horizontalAdvance(longestLabels.at(column));
        value->setFixedSize(width, QFontMetrics(large).height() + 1);
        label->setFixedSize(width, fontMetrics().height());
        grid->addWidget(value, 0, column);
        grid->addWidget(label, 1, column);
    }
    m_next->setFixedHeight(QFontMetrics(large).height() + fontMetrics().height() + 2);
    m_apply->setObjectName("applyBest");
    m_apply->setToolTip(plainTip("Take these settings. Undo returns to the present ones."));
    grid->addWidget(m_next, 0, 3, 2, 1);
    grid->addWidget(m_apply, 0, 4, 2, 1);
    grid->addWidget(extra, 0, 5, 2, 1);
    grid->setColumnStretch(3, 1);

    connect(m_apply, &QPushButton::clicked, this,
            [this] { applyFinding(m_exploration, m_suggested.value_or(Finding())); });
    connect(&exploration, &Exploration::changed, this, &AnswerBar::refresh);
    refresh();
}

void AnswerBar::refresh()
{
    const State& state = m_exploration.state();
    const std::array<Headline, 3> answer = answerOf(state);
    for (std::size_t column = 0; column < answer.size(); ++column) {
        m_values.at(column)->setText(answer.at(column).value);
        m_values.at(column)->setEnabled(state.isCurrent() && !state.cutLagging);
        m_labels.at(column)->setText(answer.at(column).label);
    }
    const std::vector<Finding> findings = state.isCurrent() ? findingsOf(state) : std::vector<Finding>();
    const auto first = std::ranges::find_if(
        findings, [](const Finding& one) { return one.settings || !one.command.empty() || one.kind == "dense"; });
    m_suggested = first == findings.end() ? std::nullopt : std::optional(*first);
    m_next->setText(m_suggested ? toQString(m_suggested->text) : hintFor(state.session));
    m_apply->setVisible(m_suggested && m_suggested->settings);
}

} // namespace spamm::ui
