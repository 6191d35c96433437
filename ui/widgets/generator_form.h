#pragma once

#include "compute/sources/generators/generator_spec.h"

#include <QWidget>

class QCheckBox;
class QGridLayout;
class QLineEdit;

namespace spamm::ui {

class NumberField;

/// The size and the parameters of a generator.
class GeneratorForm : public QWidget {
    Q_OBJECT

public:
    GeneratorForm();

    void display(const GeneratorSpec& spec);
    const GeneratorSpec& spec() const { return m_spec; }

signals:
    void edited(const spamm::GeneratorSpec& spec);
    void refused(const QString& reason);

private:
    NumberField* addParameter(const QString& name, const QString& help, double GeneratorSpec::* parameter, int row,
                              int column);
    void addField(const QString& label, QWidget* field, int row, int column, int span = 1);
    void enterSize();
    void enterSeed();
    void commit();

    GeneratorSpec m_spec;
    QGridLayout* m_grid;
    QLineEdit* m_size;
    QLineEdit* m_seed;
    QCheckBox* m_signs;
    NumberField* m_v = nullptr;
    NumberField* m_c = nullptr;
    NumberField* m_noise = nullptr;
};

} // namespace spamm::ui
