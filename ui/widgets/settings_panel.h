#pragma once

#include "ui/model/exploration.h"

#include <QScrollArea>

class QComboBox;

namespace spamm::ui {

/// The side bar: both matrices, how they are multiplied, and the pins.
class SettingsPanel : public QScrollArea {
    Q_OBJECT

public:
    SettingsPanel(Exploration& exploration, QAction* pin);

private:
    QLayout* makeProductForm();
    void refresh();
    void apply();

    Exploration& m_exploration;
    QComboBox* m_tile;
    QComboBox* m_precision;
    QComboBox* m_backend;
};

} // namespace spamm::ui
