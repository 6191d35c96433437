#pragma once

#include "ui/model/exploration.h"

#include <QScrollArea>

class QLabel;
class QPushButton;
class QVBoxLayout;

namespace spamm::ui {

/// What the engine has to say of the present results, with a button for each suggestion.
class FindingsList : public QScrollArea {
    Q_OBJECT

public:
    FindingsList(Exploration& exploration, QAction* explain);

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Row {
        QWidget* widget = nullptr;
        QLabel* text = nullptr;
        QPushButton* apply = nullptr;
    };

    void addRow();
    void refresh();

    Exploration& m_exploration;
    QVBoxLayout* m_column;
    QLabel* m_state;
    QWidget* m_explain;
    std::vector<Row> m_rows;
    std::vector<Finding> m_findings;
};

/// Takes over its settings, if it has any.
void applyFinding(Exploration& exploration, const Finding& finding);

} // namespace spamm::ui
