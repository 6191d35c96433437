#include "ui/widgets/range_dialog.h"

#include "ui/text/number_text.h"
#include "ui/widgets/common.h"

#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>

#include <limits>

namespace spamm::ui {

RangeDialog::RangeDialog(const Axis& axis, bool isOfColours, QWidget* parent)
    : QDialog(parent),
      m_log(axis.log),
      m_isOfColours(isOfColours),
      m_low(new QLineEdit(numberText(axis.range.low))),
      m_high(new QLineEdit(numberText(axis.range.high))),
      m_complaint(plainLabel({}, "warning"))
{
    m_low->setObjectName("low");
    m_high->setObjectName("high");
    auto* form = new QFormLayout;
    const QString hint = axis.format == Axis::Format::Percent ? axis.label + ", where 0.1 is 10%" : axis.label;
    form->addRow(plainLabel(isOfColours ? "Values beyond an end take that end's colour." : hint, "muted"));
    form->addRow("&From", m_low);
    form->addRow("&To", m_high);
    form->addRow(m_complaint);
    finishDialog(*this, isOfColours ? "Colour Range" : "Range of the Axis", form);
}

Interval RangeDialog::range() const
{
    constexpr double none = std::numeric_limits<double>::quiet_NaN();
    return {parseNumber(m_low->text()).value_or(none), parseNumber(m_high->text()).value_or(none)};
}

void RangeDialog::accept()
{
    const auto [low, high] = range();
    if (high > low && (m_log ? low > 0.0 : low >= 0.0 || !m_isOfColours)) {
        QDialog::accept();
    } else {
        m_complaint->setText(m_log ? "Give two rising numbers above 0."
                                   : QString("Give two rising numbers%1.").arg(m_isOfColours ? " from 0 up" : ""));
    }
}

} // namespace spamm::ui
