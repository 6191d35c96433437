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
    constexpr int gap = 12;
    const auto unwrappedWidth = [](const QLabel& label) { return label.fontMetrics().horizontalAdvance(label.text()); };
    int top = 0;
    QLabel* before = nullptr;
    for (QLabel* paragraph : std::as_const(m_paragraphs)) {
        if (!paragraph->isVisibleTo(this)) {
            continue;
        }
        if (const int left = before && paragraph == m_paragraphs.back() ? unwrappedWidth(*before) + gap : width();
            left < width() && paragraph->heightForWidth(width() - left) <= before->height()) {
            before->resize(left, before->height());
            paragraph->setGeometry(left, before->y(), width() - left, before->height());
        } else {
            paragraph->setGeometry(0, top, width(), paragraph->heightForWidth(width()));
            top += paragraph->height() + spacing;
        }
        before = paragraph;
    }
    setFixedHeight(std::max(0, top - spacing));
}

} // namespace spamm::ui
