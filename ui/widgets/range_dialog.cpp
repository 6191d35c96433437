#include "ui/widgets/range_dialog.h"

#include "ui/text/number_text.h"
#include "ui/widgets/common.h"

#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>

namespace spamm::ui {

RangeDialog::RangeDialog(const Axis& axis, QWidget* parent)
    : QDialog(parent),
      m_log(axis.log),
      m_low(new QLineEdit(numberText(axis.range.low))),
      m_high(new QLineEdit(numberText(axis.range.high))),
      m_complaint(plainLabel({}, "warning"))
{
    m_low->setObjectName("low");
    m_high->setObjectName("high");
    auto* form = new QFormLayout;
    form->addRow(plainLabel("Values beyond an end take that end's colour.", "muted"));
    form->addRow("&From", m_low);
    form->addRow("&To", m_high);
    form->addRow(m_complaint);
    finishDialog(*this, "Colour Range", form);
}

Interval RangeDialog::range() const
{
    return {parseNumber(m_low->text()).value_or(-1.0), parseNumber(m_high->text()).value_or(-1.0)};
}

void RangeDialog::accept()
{
    const auto [low, high] = range();
    if (high > low && (m_log ? low > 0.0 : low >= 0.0)) {
        QDialog::accept();
    } else {
        m_complaint->setText(m_log ? "Give two rising numbers above 0." : "Give two rising numbers from 0 up.");
    }
}

} // namespace spamm::ui
