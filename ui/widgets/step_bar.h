#pragma once

#include "ui/model/exploration.h"

#include <QFrame>

class QLabel;
class QSlider;
class QToolButton;

namespace spamm::ui {

class NumberField;

/// Stands in the cut bar's place for an iteration: the step that the maps show, and the aim.
class StepBar : public QFrame {
    Q_OBJECT

public:
    explicit StepBar(Exploration& exploration);

private:
    NumberField* addAim(const QString& label, NumberField* field, Aim::Kind kind);
    void play(bool isOn);
    void showNext();
    void refresh();

    Exploration& m_exploration;
    QToolButton* m_play;
    QTimer m_playing;
    QSlider* m_slider;
    QLabel* m_formula;
    NumberField* m_error = nullptr;
    NumberField* m_threshold = nullptr;
};

/// The newest step stands for following the steps as they arrive.
void showStep(Exploration& exploration, Index number);

} // namespace spamm::ui
