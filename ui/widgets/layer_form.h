#pragma once

#include "ui/model/exploration.h"

#include <QWidget>

class QCheckBox;
class QFormLayout;
class QLineEdit;
class QSpinBox;

namespace spamm::ui {

class NumberField;

/// The tensors of a convolution layer, its stride and padding, and its MReLU.
class LayerForm : public QWidget {
    Q_OBJECT

public:
    explicit LayerForm(Exploration& exploration);

private:
    using Tensor = std::string LayerSetting::*;

    /// A bare shape is taken for `generator` of that shape.
    QLineEdit* addTensor(const QString& label, const QString& name, Tensor tensor, const QString& generator);
    QSpinBox* addStep(const QString& label, const QString& name, Index LayerSetting::* step, int least);
    void edit(const std::function<void(LayerSetting&)>& change);
    void refresh();

    Exploration& m_exploration;
    std::optional<LayerSetting> m_shown;
    QFormLayout* m_form;
    QLineEdit* m_input;
    QLineEdit* m_weights;
    QSpinBox* m_stride;
    QSpinBox* m_pad;
    QCheckBox* m_mrelu;
    NumberField* m_bias;
};

} // namespace spamm::ui
