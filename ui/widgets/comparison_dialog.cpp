#include "ui/widgets/comparison_dialog.h"

#include "ui/figures/catalogue.h"
#include "ui/text/number_text.h"
#include "ui/widgets/common.h"

#include <QCheckBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>

namespace spamm::ui {

ComparisonDialog::ComparisonDialog(Exploration& exploration, QWidget* parent)
    : QDialog(parent), m_exploration(exploration), m_count(plainLabel({}, "muted"))
{
    const ProblemSettings& problem = exploration.state().session.problem;
    QStringList edges;
    for (const TileSize tile : allTileSizes) {
        edges << QString::number(edgeOf(tile));
    }
    const QString edge = QString::number(edgeOf(problem.tile));
    const QString precision = toQString(nameOf(problem.precision));
    auto* form = new QFormLayout;
    form->addRow("Tile", choices(edges, {edge, edge == "32" ? "16" : "32"}, m_tiles));
    form->addRow("Precision",
                 choices(precisionNames(), {precision, precision == "fp32" ? "fp64" : "fp32"}, m_precisions));
    form->addRow(m_count);
    finishDialog(*this, "Compare Settings", form);
    refresh();
}

QLayout* ComparisonDialog::choices(const QStringList& names, const QStringList& checked, QList<QCheckBox*>& boxes) const
{
    auto* row = new QHBoxLayout;
    for (const QString& name : names) {
        auto* box = new QCheckBox(name);
        box->setObjectName(name);
        box->setChecked(checked.contains(name));
        connect(box, &QCheckBox::toggled, this, &ComparisonDialog::refresh);
        row->addWidget(box);
        boxes << box;
    }
    row->addStretch();
    return row;
}

std::vector<ProblemSettings> ComparisonDialog::others() const
{
    const ProblemSettings& present = m_exploration.state().session.problem;
    std::vector<ProblemSettings> all;
    for (const QCheckBox* precision : m_precisions) {
        for (const QCheckBox* tile : m_tiles) {
            ProblemSettings other = present;
            other.tile = tileSizeOf(tile->objectName().toInt());
            other.precision = parsePrecision(precision->objectName().toStdString());
            if (tile->isChecked() && precision->isChecked() && other != present) {
                all.push_back(other);
            }
        }
    }
    return all;
}

void ComparisonDialog::refresh()
{
    const std::size_t count = others().size();
    const std::size_t room = maxPins - m_exploration.state().session.pins.size();
    m_count->setText(count > room ? QString("That is %1 more runs, and there is room for %2.").arg(count).arg(room)
                                  : QString("Times the present settings and %1 more, which are pinned.").arg(count));
    findChild<QDialogButtonBox*>()->button(QDialogButtonBox::Ok)->setEnabled(count > 0 && count <= room);
}

void ComparisonDialog::accept()
{
    ViewSettings view = m_exploration.state().session.view;
    bringToFront(view, keys::time);
    m_exploration.setView(view);
    m_exploration.askForComparison(others());
    QDialog::accept();
}

} // namespace spamm::ui
