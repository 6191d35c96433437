#include "ui/widgets/number_field.h"

#include "ui/text/number_text.h"
#include "ui/widgets/common.h"

#include <QKeyEvent>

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
    // A cursor in the text shows that the user is about to type there.
    const bool isInUse = isModified() || (hasFocus() && !text().isEmpty() && selectedText() != text());
    if (!isInUse && text() != m_shown) {
        showNumber();
    }
}

/// In the focused field it is selected, so that typing replaces it.
void NumberField::showNumber()
{
    setText(m_shown);
    hasFocus() ? selectAll() : setCursorPosition(0);
}

bool NumberField::event(QEvent* event)
{
    // With nothing typed, undo and redo are the window's.
    if (event->type() == QEvent::ShortcutOverride && !isModified()) {
        if (const auto* key = static_cast<QKeyEvent*>(event);
            key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo)) {
            return false;
        }
    }
    const bool isHandled = QLineEdit::event(event);
    if (event->type() == QEvent::FocusOut && !isModified() && text() != m_shown) {
        showNumber();
    }
    return isHandled;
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
    showNumber();
    if (const std::optional<double> value =
            parseNumber(typed.endsWith(m_unit) ? typed.chopped(m_unit.size()) : typed)) {
        emit entered(*value);
    } else {
        emit refused(QString("“%1” is not a number").arg(typed));
    }
}

} // namespace spamm::ui
