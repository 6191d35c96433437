#pragma once

#include "compute/sources/generators/water_box.h"
#include "ui/model/exploration.h"

#include <QWidget>

class QComboBox;

namespace spamm::ui {

/// Heads the side bar: one product, the density matrix or the inverse root.
class JobChooser : public QWidget {
    Q_OBJECT

public:
    explicit JobChooser(Exploration& exploration);

private:
    void choose();

    Exploration& m_exploration;
    QComboBox* m_job;
};

/// Sets one matrix to a box of water. The other, if it is one too, and the number of occupied orbitals follow its size.
void setWater(Exploration& exploration, bool isFirst, const WaterSpec& spec);

} // namespace spamm::ui
