#include "ui/widgets/number_field.h"

#include "ui/text/number_text.h"
#include "ui/widgets/common.h"

namespace spamm::ui {

NumberField::NumberField(const QString& name, const QString& help, QString unit) : m_unit(std::move(unit))
{
    setObjectName(name);
    setToolTip(plainTip(help));
    connect(this, &QLineEdit::editingFinished, this, &NumberField::commit);
}

void NumberField::display(const QString& number)
{
    m_shown = number.isEmpty() ? number : number + m_unit;
    if (!isModified() && text() != m_shown) {
        setText(m_shown);
        setCursorPosition(0);
    }
}

void NumberField::setLeading(bool leads)
{
    if (const QString style = leads ? "QLineEdit { font-weight: bold; }" : ""; style != styleSheet()) {
        setStyleSheet(style);
    }
}

QSize NumberField::sizeHint() const
{
    return {fontMetrics().horizontalAdvance("0.000e-00") + 14, QLineEdit::sizeHint().height()};
}

void NumberField::commit()
{
    if (!isModified()) {
        return;
    }
    const QString typed = text().trimmed();
    setText(m_shown);
    if (const std::optional<double> value =
            parseNumber(typed.endsWith(m_unit) ? typed.chopped(m_unit.size()) : typed)) {
        emit entered(*value);
    } else {
        emit refused(QString("“%1” is not a number").arg(typed));
    }
}

} // namespace spamm::ui
