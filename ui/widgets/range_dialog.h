#pragma once

#include "ui/figures/figure.h"

#include <QDialog>

class QLabel;
class QLineEdit;

namespace spamm::ui {

/// Asks for the ends of an axis, and accepts only a range that the axis can have.
class RangeDialog : public QDialog {
    Q_OBJECT

public:
    RangeDialog(const Axis& axis, bool isOfColours, QWidget* parent);

    Interval range() const;
    void accept() override;

private:
    bool m_log;
    bool m_isOfColours;
    QLineEdit* m_low;
    QLineEdit* m_high;
    QLabel* m_complaint;
};

} // namespace spamm::ui
