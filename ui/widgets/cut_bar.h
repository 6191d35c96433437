#pragma once

#include "ui/figures/figure.h"
#include "ui/model/exploration.h"

#include <QFrame>

class QBoxLayout;
class QCheckBox;
class QSlider;

namespace spamm::ui {

class NumberField;

/// Target ratio, threshold, bound and relative error: setting one sets the others.
class CutBar : public QFrame {
    Q_OBJECT

public:
    CutBar(Exploration& exploration, QAction* advise);

    QSize minimumSizeHint() const override;

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    NumberField* addField(const QString& label, NumberField* field);
    void refresh();
    void enterPercent(double percent);
    Axis sliderAxis() const;
    Cut cutAt(int position) const;

    Exploration& m_exploration;
    QBoxLayout* m_rows;
    QBoxLayout* m_sliderRow;
    QBoxLayout* m_fieldRow;
    QSlider* m_slider;
    QCheckBox* m_log;
    NumberField* m_ratio;
    NumberField* m_threshold;
    NumberField* m_maxError;
    NumberField* m_error;
};

/// The ratio that a pointer asks for: in three digits, which read well in a command, and no more than the ceiling.
Cut pointedRatio(double ratio, const Results& results);

} // namespace spamm::ui
