#pragma once

#include "ui/model/exploration.h"

#include <QFrame>

class QLabel;

namespace spamm::ui {

/// The answer in words, with a button for each of the actions.
class SummaryBar : public QFrame {
    Q_OBJECT

public:
    SummaryBar(const Exploration& exploration, const QList<QAction*>& actions, QAction* saveResult);

private:
    void display(const State& state);

    QLabel* m_headline;
    QLabel* m_details;
    QLabel* m_product;
    QLabel* m_warnings;
    QWidget* m_saveResult;
};

} // namespace spamm::ui
