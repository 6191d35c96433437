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
    return state.advised ? state.advised->advice.aim : 1e-6;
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
            secondsText(candidate.seconds),
            dense ? numberText(*dense / candidate.seconds, 2) + "×" : QString(),
            candidate.errorRelative ? numberText(*candidate.errorRelative, 2) : QString()};
}

QString verdictOf(const Advice& advice, bool isRecorded)
{
    const QString library = toQString(advice.denseLibrary);
    const std::optional<double> dense = advice.denseSeconds();
    QStringList sentences;
    if (advice.candidates.front().isDense()) {
        sentences << QString("Dense wins: at an error of %1, %2 is faster than every SpAMM setting tried.")
                         .arg(numberText(advice.aim), library);
    } else if (dense) {
        sentences << QString("At an error of %1, SpAMM is %2× as fast as %3.")
                         .arg(numberText(advice.aim), numberText(*dense / advice.candidates.front().seconds, 2),
                              library);
    } else {
        sentences << "The dense product does not fit in memory.";
    }
    if (advice.reorderSeconds) {
        sentences << "Finding the order takes " + secondsText(*advice.reorderSeconds) +
                         ", once, and is not in these times.";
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
                              "Valid",  "Time",      "Over dense", "Probed error"};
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
    connect(m_start, &QPushButton::clicked, this, [this] { m_exploration.requestAdvice(m_aim); });
    connect(m_table, &QTableWidget::cellClicked, this, &AdviceDialog::apply);
    connect(m_table, &QTableWidget::cellActivated, this, &AdviceDialog::apply);
    connect(&exploration, &Exploration::changed, this, &AdviceDialog::refresh);
    refresh();
}

void AdviceDialog::refresh()
{
    const State& state = m_exploration.state();
    m_aim = state.adviceWanted.value_or(m_aim);
    m_error->display(numberText(m_aim, 5));
    m_start->setEnabled(state.results && !state.outdated && !state.adviceWanted && !state.session.problem.layer);
    if (state.advised && !state.adviceWanted) {
        fill(state.advised->advice);
        return;
    }
    m_table->setRowCount(0);
    m_verdict->setText(state.adviceWanted
                           ? "Timing the settings that have a chance…"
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
    if (const std::optional<Advised> advised = m_exploration.state().advised) {
        m_exploration.applyAdvice(advised->advice.candidates.at(row));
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
    if (cut.kind == Cut::Kind::Error && !state.adviceWanted &&
        (!state.advised || state.advised->advice.aim != cut.value)) {
        exploration.requestAdvice(cut.value);
    }
}

} // namespace spamm::ui
