#include "ui/widgets/advice_dialog.h"

#include "ui/text/number_text.h"
#include "ui/widgets/common.h"
#include "ui/widgets/number_field.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QTableWidget>

namespace spamm::ui {
namespace {

double firstAim(const State& state)
{
    if (state.session.cut.kind == Cut::Kind::Error) {
        return state.session.cut.value;
    }
    return state.advice() ? state.advice()->aim : 1e-6;
}

QStringList cellsOf(const Candidate& candidate, const Advice& advice)
{
    const std::optional<double> dense = advice.denseSeconds();
    const QString order = candidate.reorder ? "reordered" : "given";
    return {candidate.tile ? QString("SpAMM, tile %1").arg(edgeOf(*candidate.tile)) : "dense",
            toQString(nameOf(candidate.precision)),
            candidate.tile ? order : QString(),
            candidate.symmetric ? "one" : "both",
            candidate.tile ? percentText(candidate.validRatio) : QString(),
            (candidate.isSteady ? "" : "≈ ") + secondsText(candidate.seconds),
            dense ? numberText(*dense / candidate.seconds, 2) + "×" : QString(),
            candidate.errorRelative ? numberText(*candidate.errorRelative, 2) : QString()};
}

QString verdictOf(const Advice& advice, bool isRecorded)
{
    QStringList sentences{toQString(advice.verdict())};
    if (!std::ranges::all_of(advice.candidates, &Candidate::isSteady)) {
        sentences << "≈ marks a time whose repeats disagreed.";
    }
    sentences << "Timed on " + toQString(advice.device) +
                     (isRecorded ? ". Using a row takes the matrices." : ". Click a row to use it.");
    return sentences.join(' ');
}

} // namespace

AdviceDialog::AdviceDialog(Exploration& exploration, QWidget* parent)
    : QDialog(parent),
      m_exploration(exploration),
      m_aim(firstAim(exploration.state())),
      m_error(new NumberField("adviceError", "The error that you can accept, over the norm of the exact product.")),
      m_start(new QPushButton("&Find the Fastest")),
      m_table(new QTableWidget),
      m_verdict(paragraph("verdict"))
{
    setWindowTitle("Advice");
    setAttribute(Qt::WA_DeleteOnClose);
    m_start->setObjectName("startAdvice");
    m_start->setDefault(true);
    const QStringList columns{"Method", "Precision", "Order",      "Triangles",
                              "Valid",  "Time",      "Over dense", "Relative error"};
    m_table->setObjectName("candidates");
    m_table->setColumnCount(static_cast<int>(columns.size()));
    m_table->setHorizontalHeaderLabels(columns);
    m_table->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    m_table->horizontalHeader()->setSectionResizeMode(0, QHeaderView::ResizeToContents);
    m_table->horizontalHeader()->setHighlightSections(false);
    m_table->verticalHeader()->hide();
    m_table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    m_table->setSelectionBehavior(QAbstractItemView::SelectRows);
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    m_table->setShowGrid(false);

    auto* head = new QHBoxLayout;
    head->addWidget(labelFor("&Relative error", m_error));
    head->addWidget(m_error);
    head->addWidget(m_start);
    head->addStretch(1);
    auto* column = new QVBoxLayout(this);
    column->addLayout(head);
    column->addWidget(m_table, 1);
    column->addWidget(m_verdict);
    resize(fontMetrics().horizontalAdvance('0') * 92, fontMetrics().height() * 25);

    connect(m_error, &NumberField::entered, this, [this](double aim) {
        m_aim = aim;
        refresh();
    });
    connect(m_error, &NumberField::refused, m_verdict, &QLabel::setText);
    connect(m_start, &QPushButton::clicked, this, [this] { m_exploration.askForAdvice(m_aim); });
    connect(m_table, &QTableWidget::cellClicked, this, &AdviceDialog::apply);
    connect(m_table, &QTableWidget::cellActivated, this, &AdviceDialog::apply);
    connect(&exploration, &Exploration::changed, this, &AdviceDialog::refresh);
    refresh();
}

void AdviceDialog::refresh()
{
    const State& state = m_exploration.state();
    const bool isAsked = state.asked.contains("advise");
    m_aim = isAsked ? state.adviceAim : m_aim;
    m_error->display(numberText(m_aim, 5));
    m_start->setEnabled(state.results && !state.outdated && !isAsked && !state.session.problem.layer);
    if (state.advice() && !isAsked) {
        fill(*state.advice());
        return;
    }
    m_table->setRowCount(0);
    m_verdict->setText(isAsked ? "Timing the settings that have a chance…"
                               : "Times tile sizes, precisions, orders and symmetry beside the dense product.");
}

void AdviceDialog::fill(const Advice& advice)
{
    m_table->setRowCount(static_cast<int>(advice.candidates.size()));
    for (int row = 0; row < m_table->rowCount(); ++row) {
        const QStringList cells = cellsOf(advice.candidates[row], advice);
        for (int col = 0; col < cells.size(); ++col) {
            if (!m_table->item(row, col)) {
                m_table->setItem(row, col, new QTableWidgetItem);
            }
            m_table->item(row, col)->setText(cells[col]);
            m_table->item(row, col)->setTextAlignment(Qt::AlignCenter);
        }
    }
    m_verdict->setText(verdictOf(advice, m_exploration.state().isRecorded()));
}

void AdviceDialog::apply(int row)
{
    const State& state = m_exploration.state();
    const Advice* advice = state.advice();
    if (advice && !advice->candidates.at(row).isDense() && m_exploration.requireMatrices()) {
        m_exploration.apply(advice->candidates.at(row).appliedTo(state.session.problem), Cut::error(advice->aim));
    }
}

void showAdvice(Exploration& exploration, QWidget& window)
{
    auto* dialog = window.findChild<AdviceDialog*>();
    dialog = dialog ? dialog : new AdviceDialog(exploration, &window);
    dialog->show();
    dialog->raise();
    const State& state = exploration.state();
    const Cut& cut = state.session.cut;
    if (cut.kind == Cut::Kind::Error && !state.asked.contains("advise") &&
        (state.advice() == nullptr || state.advice()->aim != cut.value)) {
        exploration.askForAdvice(cut.value);
    }
}

} // namespace spamm::ui
