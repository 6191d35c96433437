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
    /// It lies over `covered`, so that a message moves nothing.
    NoticeBanner(Exploration& exploration, QWidget& covered, QAction* findMatrices);

    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QPushButton* addButton(const QString& name, const QString& text);
    void cover();
    void refresh();
    void useCpu();

    Exploration& m_exploration;
    QWidget& m_covered;
    QLabel* m_text;
    QPushButton* m_useCpu = nullptr;
    QPushButton* m_resume = nullptr;
    QPushButton* m_find = nullptr;
    QPushButton* m_revert = nullptr;
};

} // namespace spamm::ui
