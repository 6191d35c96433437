#pragma once

#include "ui/model/exploration.h"

#include <QFrame>

class QLabel;
class QPushButton;

namespace spamm::ui {

/// The three numbers that the window is for, and beside them the one thing to do next.
class AnswerBar : public QFrame {
    Q_OBJECT

public:
    /// `extra` goes to the right end.
    AnswerBar(Exploration& exploration, QWidget* extra);

private:
    void refresh();

    Exploration& m_exploration;
    std::array<QLabel*, 3> m_values{};
    std::array<QLabel*, 3> m_labels{};
    QLabel* m_next;
    QPushButton* m_apply;
    std::optional<Finding> m_suggested;
};

} // namespace spamm::ui
