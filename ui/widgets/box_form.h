#pragma once

#include "compute/sources/generators/box_spec.h"

#include <QWidget>

class QComboBox;
class QLineEdit;

namespace spamm::ui {

/// The size of a periodic box, and which of its matrices.
class BoxForm : public QWidget {
    Q_OBJECT

public:
    BoxForm();

    void display(const BoxSpec& spec);

signals:
    void edited(const spamm::BoxSpec& spec);
    void refused(const QString& reason);

private:
    void commit();

    BoxSpec m_spec;
    QLineEdit* m_cells;
    QComboBox* m_matrix;
};

} // namespace spamm::ui
