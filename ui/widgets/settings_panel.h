#pragma once

#include "ui/model/exploration.h"

#include <QScrollArea>

#include <functional>

class QCheckBox;
class QComboBox;
class QLabel;

namespace spamm::ui {

class FormGrid;
class NumberField;

/// The side bar: both matrices, how they are multiplied, the studies and the pins.
class SettingsPanel : public QScrollArea {
    Q_OBJECT

public:
    /// `comparing` are the buttons above the pins. `studyTables` export the tables of the studies, in their order.
    SettingsPanel(Exploration& exploration, const QList<QAction*>& comparing, QAction* clearPins,
                  const QList<QAction*>& studyTables);

private:
    QLayout* makeProductForm();
    void refresh();
    void refreshIteration();
    void changeIteration(const std::function<void(IterationSettings&)>& how);
    void applyStepPrecision();
    void apply();
    void setDrop(double drop);
    void applyMeasure();

    Exploration& m_exploration;
    FormGrid* m_form;
    QLabel* m_heading;
    NumberField* m_occupied;
    NumberField* m_potential;
    NumberField* m_temperature;
    QComboBox* m_tile;
    QComboBox* m_precision;
    QCheckBox* m_symmetric;
    QComboBox* m_stepPrecision;
    QComboBox* m_backend;
    QLabel* m_structure;
    QLabel* m_whyNoGpu;
    NumberField* m_drop;
    QComboBox* m_measure;
};

} // namespace spamm::ui
