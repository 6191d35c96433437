#pragma once

#include "ui/model/exploration.h"

#include <QFrame>

class QLabel;
class QPushButton;

namespace spamm::ui {

/// Shows the model's notice with its remedies. Unlike a dialog, it lets the user go on working.
class NoticeBanner : public QFrame {
    Q_OBJECT

public:
    explicit NoticeBanner(Exploration& exploration);

private:
    QPushButton* addButton(const QString& name, const QString& text);
    void refresh();
    void useCpu();

    Exploration& m_exploration;
    QLabel* m_text;
    QPushButton* m_useCpu = nullptr;
    QPushButton* m_resume = nullptr;
    QPushButton* m_revert = nullptr;
};

} // namespace spamm::ui
