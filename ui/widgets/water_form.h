#pragma once

#include "compute/sources/generators/water_box.h"

#include <QWidget>

class QComboBox;
class QLineEdit;

namespace spamm::ui {

/// The size of a box of water, and which of its matrices.
class WaterForm : public QWidget {
    Q_OBJECT

public:
    WaterForm();

    void display(const WaterSpec& spec);

signals:
    void edited(const spamm::WaterSpec& spec);
    void refused(const QString& reason);

private:
    void commit();

    WaterSpec m_spec;
    QLineEdit* m_cells;
    QComboBox* m_matrix;
};

} // namespace spamm::ui
