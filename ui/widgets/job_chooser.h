#pragma once

#include "compute/sources/generators/box_spec.h"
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

/// Sets one matrix to a box. The other, if it is one too, and the filling follow its material and size.
void setBox(Exploration& exploration, bool isFirst, const BoxSpec& spec);

} // namespace spamm::ui
