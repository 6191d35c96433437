#include "ui/widgets/generator_form.h"

#include "ui/text/number_text.h"
#include "ui/widgets/common.h"
#include "ui/widgets/number_field.h"

#include <QCheckBox>
#include <QGridLayout>
#include <QLabel>
#include <QRegularExpression>

namespace spamm::ui {

GeneratorForm::GeneratorForm()
    : m_grid(new QGridLayout(this)),
      m_size(new QLineEdit),
      m_seed(new QLineEdit),
      m_signs(new QCheckBox("Random signs"))
{
    m_grid->setContentsMargins({});
    m_grid->setVerticalSpacing(4);
    m_size->setObjectName("size");
    m_size->setToolTip(plainTip("Rows × columns, such as 64 x 576, or one number for a square matrix."));
    addField("Size", m_size, 0, 0, 3);
    m_v = addParameter("v", "How fast the entries fall with their distance d from the diagonal.", &GeneratorSpec::v, 1,
                       0);
    m_c = addParameter("c", "Scales all entries.", &GeneratorSpec::c, 1, 2);
    m_noise = addParameter("Noise", "From 0 to 1: each entry is scaled by a random factor between 1 − noise and 1.",
                           &GeneratorSpec::noise, 2, 0);
    m_seed->setObjectName("seed");
    m_seed->setToolTip(plainTip("Fixes the noise and the signs."));
    addField("Seed", m_seed, 2, 2);
    m_signs->setObjectName("signs");
    m_signs->setToolTip(plainTip("Flips the sign of each entry at random, so that skipped products partly cancel."));
    m_grid->addWidget(m_signs, 3, 1, 1, 3);

    connect(m_size, &QLineEdit::editingFinished, this, &GeneratorForm::enterSize);
    connect(m_seed, &QLineEdit::editingFinished, this, &GeneratorForm::enterSeed);
    connect(m_signs, &QCheckBox::clicked, this, [this](bool random) {
        m_spec.randomSigns = random;
        commit();
    });
}

void GeneratorForm::display(const GeneratorSpec& spec)
{
    m_spec = spec;
    m_size->setText(QString("%1 × %2").arg(spec.rows).arg(spec.cols));
    m_seed->setText(QString::number(spec.seed));
    m_signs->setChecked(spec.randomSigns);
    m_noise->display(exactText(spec.noise));
    const bool decays = spec.decay != Decay::None;
    for (const auto& [field, value] : {std::pair(m_v, spec.v), std::pair(m_c, spec.c)}) {
        field->display(decays ? exactText(value) : QString());
        field->setEnabled(decays);
    }
}

NumberField* GeneratorForm::addParameter(const QString& name, const QString& help, double GeneratorSpec::* parameter,
                                         int row, int column)
{
    auto* field = new NumberField(name.toLower(), help);
    addField(name, field, row, column);
    connect(field, &NumberField::refused, this, &GeneratorForm::refused);
    connect(field, &NumberField::entered, this, [this, parameter](double value) {
        m_spec.*parameter = value;
        commit();
    });
    return field;
}

void GeneratorForm::addField(const QString& label, QWidget* field, int row, int column, int span)
{
    field->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    m_grid->addWidget(labelFor(label, field), row, column);
    m_grid->addWidget(field, row, column + 1, 1, span);
    m_grid->setColumnStretch(column + 1, 1);
}

void GeneratorForm::enterSize()
{
    static const QRegularExpression pattern(R"(^\s*([0-9]{1,18})\s*(?:[xX×*]\s*([0-9]{1,18})\s*)?$)");
    if (!m_size->isModified()) {
        return;
    }
    if (const QRegularExpressionMatch size = pattern.match(m_size->text()); size.hasMatch()) {
        m_spec.rows = size.captured(1).toLongLong();
        m_spec.cols = size.captured(size.lastCapturedIndex()).toLongLong();
        commit();
    } else {
        emit refused(QString("“%1” is not a size: write 4096, or 64 x 576").arg(m_size->text()));
        display(m_spec);
    }
}

void GeneratorForm::enterSeed()
{
    if (!m_seed->isModified()) {
        return;
    }
    bool valid = false;
    if (const std::uint64_t seed = m_seed->text().toULongLong(&valid); valid) {
        m_spec.seed = seed;
        commit();
    } else {
        emit refused(QString("“%1” is not a seed: write a whole number from 0 up").arg(m_seed->text()));
        display(m_spec);
    }
}

void GeneratorForm::commit()
{
    display(m_spec);
    emit edited(m_spec);
}

} // namespace spamm::ui
