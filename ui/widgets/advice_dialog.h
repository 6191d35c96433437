#pragma once

#include "ui/model/exploration.h"

#include <QDialog>

class QLabel;
class QPushButton;
class QTableWidget;

namespace spamm::ui {

class NumberField;

/// Ranks the settings for a relative error. A click on a row applies it.
class AdviceDialog : public QDialog {
    Q_OBJECT

public:
    AdviceDialog(Exploration& exploration, QWidget* parent);

private:
    void refresh();
    void fill(const Advice& advice);
    void apply(int row);

    Exploration& m_exploration;
    double m_aim;
    NumberField* m_error;
    QPushButton* m_start;
    QTableWidget* m_table;
    QLabel* m_verdict;
};

/// Brings up the window's one dialog. It stays open beside the window, which shows what a row does.
void showAdvice(Exploration& exploration, QWidget& window);

} // namespace spamm::ui
