#include "ui/widgets/kernel_form.h"

#include "compute/core/errors.h"
#include "ui/text/number_text.h"
#include "ui/widgets/common.h"
#include "ui/widgets/number_field.h"

#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QLabel>

#include <cmath>

namespace spamm::ui {

KernelForm::KernelForm()
    : m_points(new NumberField("points", "The number of random points, and so of rows.")),
      m_length(new NumberField("length", "The length of the function. Neighbouring points are about 1 apart.")),
      m_kind(new QComboBox),
      m_dimensions(new QComboBox),
      m_sorted(new QCheckBox("Sorted in space"))
{
    m_kind->setObjectName("function");
    m_kind->addItems({"Exponential", "Matérn 3/2", "Matérn 5/2", "Gaussian"});
    m_dimensions->setObjectName("dimensions");
    m_dimensions->addItems({"2D", "3D"});
    m_sorted->setObjectName("sorted");
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setVerticalSpacing(4);
    grid->addWidget(m_kind, 0, 0, 1, 3);
    grid->addWidget(m_dimensions, 0, 3);
    for (int column = 0; const auto& [label, field] : {std::pair("Points", m_points), {"Length", m_length}}) {
        field->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        grid->addWidget(labelFor(label, field), 1, column++);
        grid->setColumnStretch(column, 1);
        grid->addWidget(field, 1, column++);
        connect(field, &NumberField::refused, this, &KernelForm::refused);
    }
    grid->addWidget(m_sorted, 2, 0, 1, 4);

    connect(m_points, &NumberField::entered, this, [this](double count) {
        KernelSpec spec = m_spec;
        spec.points = count == std::round(count) ? std::llround(std::clamp(count, 0.0, 1e15)) : 0;
        commit(spec);
    });
    connect(m_length, &NumberField::entered, this, [this](double length) {
        KernelSpec spec = m_spec;
        spec.length = length;
        commit(spec);
    });
    for (const QComboBox* box : {m_kind, m_dimensions}) {
        connect(box, &QComboBox::activated, this, [this] { commit(m_spec); });
    }
    connect(m_sorted, &QCheckBox::clicked, this, [this] { commit(m_spec); });
}

void KernelForm::display(const KernelSpec& spec)
{
    m_spec = spec;
    m_points->display(QString::number(spec.points));
    m_length->display(exactText(spec.length));
    m_kind->setCurrentIndex(static_cast<int>(spec.kind));
    m_dimensions->setCurrentIndex(static_cast<int>(spec.dimensions) - 2);
    m_sorted->setChecked(spec.isSorted);
}

void KernelForm::commit(KernelSpec spec)
{
    spec.kind = static_cast<KernelSpec::Kind>(m_kind->currentIndex());
    spec.dimensions = m_dimensions->currentIndex() + 2;
    spec.isSorted = m_sorted->isChecked();
    try {
        emit edited(parseKernelSpec(toText(spec)));
    } catch (const InputError& error) {
        emit refused(error.what());
    }
}

} // namespace spamm::ui
