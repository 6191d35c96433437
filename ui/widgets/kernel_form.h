#pragma once

#include "compute/sources/generators/kernel_spec.h"

#include <QWidget>

class QCheckBox;
class QComboBox;

namespace spamm::ui {

class NumberField;

/// The points and the function of a kernel matrix.
class KernelForm : public QWidget {
    Q_OBJECT

public:
    KernelForm();

    void display(const KernelSpec& spec);

signals:
    void edited(const spamm::KernelSpec& spec);
    void refused(const QString& reason);

private:
    void commit(KernelSpec spec);

    KernelSpec m_spec;
    NumberField* m_points;
    NumberField* m_length;
    QComboBox* m_kind;
    QComboBox* m_dimensions;
    QCheckBox* m_sorted;
};

} // namespace spamm::ui
