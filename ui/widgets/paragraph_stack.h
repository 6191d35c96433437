#pragma once

#include <QWidget>

class QLabel;

namespace spamm::ui {

/// Paragraphs below one another, whose text may change at every step of the slider.
///
/// In a layout, each change would have the whole window laid out again. Here only a change of the height does.
/// So that the last paragraph can come and go without one, it runs on after the one before it if both fit on a line.
class ParagraphStack : public QWidget {
public:
    explicit ParagraphStack(QList<QLabel*> paragraphs);

protected:
    bool event(QEvent* event) override;

private:
    void placeParagraphs();

    QList<QLabel*> m_paragraphs;
};

} // namespace spamm::ui
