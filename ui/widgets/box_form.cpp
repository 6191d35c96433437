#include "ui/widgets/box_form.h"

#include "compute/core/errors.h"
#include "ui/widgets/common.h"

#include <QComboBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>

namespace spamm::ui {

BoxForm::BoxForm() : m_cells(new QLineEdit), m_matrix(new QComboBox)
{
    m_cells->setObjectName("cells");
    m_cells->setToolTip(
        plainTip("One number for a cube or a square sheet, or three, such as 64x1x1. A cell has about 200 rows."));
    m_cells->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    m_matrix->setObjectName("boxMatrix");
    m_matrix->addItems({"Fock", "Overlap"});
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->addWidget(labelFor("Cells", m_cells));
    row->addWidget(m_cells, 1);
    row->addWidget(m_matrix);

    connect(m_cells, &QLineEdit::editingFinished, this, &BoxForm::commit);
    connect(m_matrix, &QComboBox::activated, this, &BoxForm::commit);
}

void BoxForm::display(const BoxSpec& spec)
{
    m_spec = spec;
    m_cells->setText(QString::fromStdString(cellsText(spec)));
    m_matrix->setCurrentIndex(static_cast<int>(spec.matrix));
}

void BoxForm::commit()
{
    try {
        BoxSpec spec = m_spec.with(static_cast<BoxSpec::Matrix>(m_matrix->currentIndex()));
        setCells(spec, m_cells->text().remove(' ').replace(u'×', 'x').toStdString());
        if (spec != m_spec) {
            emit edited(spec);
        }
    } catch (const InputError& error) {
        emit refused(error.what());
    }
    display(m_spec);
}

} // namespace spamm::ui
