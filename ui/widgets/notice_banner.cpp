#include "ui/widgets/notice_banner.h"

#include "ui/text/number_text.h"
#include "ui/widgets/common.h"

#include <QAction>
#include <QEvent>
#include <QHBoxLayout>
#include <QLabel>
#include <QPushButton>

namespace spamm::ui {

NoticeBanner::NoticeBanner(Exploration& exploration, QWidget& covered, QAction* findMatrices)
    : QFrame(covered.parentWidget()), m_exploration(exploration), m_covered(covered), m_text(paragraph("notice"))
{
    setProperty("role", "notice");
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(12, 5, 10, 5);
    row->addWidget(m_text, 1);
    m_useCpu = addButton("useCpu", "Use the CPU");
    m_resume = addButton("resume", "Resume");
    m_find = addButton("findMatrices", "Find the Matrices");
    m_revert = addButton("revert", "Go Back");
    m_revert->setToolTip(plainTip("Return to the settings that the figures show."));

    connect(m_useCpu, &QPushButton::clicked, this, &NoticeBanner::useCpu);
    connect(m_find, &QPushButton::clicked, findMatrices, &QAction::trigger);
    connect(m_resume, &QPushButton::clicked, &exploration, &Exploration::resume);
    connect(m_revert, &QPushButton::clicked, &exploration, &Exploration::revert);
    connect(addButton("dismiss", "Dismiss"), &QPushButton::clicked, this, [this] { m_exploration.notify({}); });
    connect(&exploration, &Exploration::changed, this, &NoticeBanner::refresh);
    covered.installEventFilter(this);
    hide();
}

bool NoticeBanner::eventFilter(QObject* /*watched*/, QEvent* event)
{
    if (event->type() == QEvent::Move || event->type() == QEvent::Resize) {
        cover();
    }
    return false;
}

/// A long message grows upwards, over the figures.
void NoticeBanner::cover()
{
    QRect rect = m_covered.geometry();
    rect.setTop(std::min(rect.top(), rect.bottom() + 1 - layout()->totalHeightForWidth(rect.width())));
    setGeometry(rect);
    raise();
}

QPushButton* NoticeBanner::addButton(const QString& name, const QString& text)
{
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    layout()->addWidget(button);
    return button;
}

void NoticeBanner::refresh()
{
    const State& state = m_exploration.state();
    if (state.notice) {
        m_text->setText(sentence(state.notice->text));
        m_useCpu->setVisible(state.notice->kind == Notice::Kind::Device);
        m_resume->setVisible(state.notice->kind == Notice::Kind::Cancelled);
        m_revert->setVisible(state.outdated && state.prepared() != nullptr);
        m_find->setVisible(state.notice->kind == Notice::Kind::NeedsMatrices);
        cover();
    }
    setVisible(state.notice.has_value());
}

void NoticeBanner::useCpu()
{
    ProblemSettings problem = m_exploration.state().session.problem;
    problem.backend = BackendChoice::Cpu;
    m_exploration.setProblem(problem);
}

} // namespace spamm::ui
