#include "ui/widgets/paragraph_stack.h"

#include <QEvent>
#include <QLabel>

#include <algorithm>

namespace spamm::ui {

ParagraphStack::ParagraphStack(QList<QLabel*> paragraphs) : m_paragraphs(std::move(paragraphs))
{
    for (QLabel* paragraph : std::as_const(m_paragraphs)) {
        paragraph->setParent(this);
    }
}

bool ParagraphStack::event(QEvent* event)
{
    if (event->type() == QEvent::LayoutRequest || event->type() == QEvent::Resize || event->type() == QEvent::Show) {
        placeParagraphs();
    }
    return QWidget::event(event);
}

void ParagraphStack::placeParagraphs()
{
    constexpr int spacing = 3;
    int top = 0;
    for (QLabel* paragraph : std::as_const(m_paragraphs)) {
        if (paragraph->isVisibleTo(this)) {
            paragraph->setGeometry(0, top, width(), paragraph->heightForWidth(width()));
            top += paragraph->height() + spacing;
        }
    }
    setFixedHeight(std::max(0, top - spacing));
}

} // namespace spamm::ui
