#include "ui/widgets/layer_form.h"

#include "ui/text/number_text.h"
#include "ui/widgets/common.h"
#include "ui/widgets/number_field.h"

#include <QCheckBox>
#include <QDir>
#include <QFormLayout>
#include <QLabel>
#include <QRegularExpression>
#include <QSpinBox>
#include <QToolButton>

namespace spamm::ui {
namespace {

/// The field shows a file without its folder, so a name that is typed over it is looked for in that folder.
std::string tensorFrom(QString typed, const QString& generator, const std::string& present)
{
    static const QRegularExpression shape(R"(^\d+([x×]\d+)+(,|$))");
    if (typed.contains(shape)) {
        return sourceText(generator + ':' + typed.replace("×", "x"));
    }
    const QDir folder = isTensorSpec(present) ? QDir() : QFileInfo(shownSource(present)).dir();
    return sourceText(isTensorSpec(sourceText(typed)) ? typed : folder.absoluteFilePath(typed));
}

void display(QLineEdit& field, const std::string& tensor)
{
    field.setText(tensorName(tensor));
    field.setCursorPosition(0);
    field.setToolTip(plainTip(
        shownSource(tensor) +
        "\n\nA 4-D .npy file, a shape such as 1x64x56x56, or a generator such as random:64x64x3x3,decay=0.9,seed=1."));
}

} // namespace

LayerForm::LayerForm(Exploration& exploration)
    : m_exploration(exploration),
      m_form(new QFormLayout(this)),
      m_input(addTensor("Input, NCHW", "layerInput", &LayerSetting::input, "relu")),
      m_weights(addTensor("Weights, OIHW", "layerWeights", &LayerSetting::weights, "random")),
      m_stride(addStep("Stride", "stride", &LayerSetting::stride, 1)),
      m_pad(addStep("Padding", "pad", &LayerSetting::pad, 0)),
      m_mrelu(new QCheckBox("MReLU, bias")),
      m_bias(new NumberField("bias", "What MReLU adds to max(y, 0)."))
{
    m_mrelu->setObjectName("mrelu");
    m_mrelu->setToolTip(plainTip("Apply max(y, 0) + bias to the output, and report the errors before and after it."));
    m_form->setContentsMargins({});
    m_form->setVerticalSpacing(4);
    m_form->addRow(m_mrelu, m_bias);
    connect(m_mrelu, &QCheckBox::clicked, this, [this](bool on) {
        edit([on](LayerSetting& layer) { layer.mreluBias = on ? std::optional(0.0) : std::nullopt; });
    });
    connect(m_bias, &NumberField::entered, this,
            [this](double bias) { edit([bias](LayerSetting& layer) { layer.mreluBias = bias; }); });
    connect(m_bias, &NumberField::refused, this,
            [this](const QString& reason) { m_exploration.notify(Notice{Notice::Kind::BadInput, reason}); });
    connect(&exploration, &Exploration::changed, this, &LayerForm::refresh);
    refresh();
}

QLineEdit* LayerForm::addTensor(const QString& label, const QString& name, Tensor tensor, const QString& generator)
{
    auto* field = new QLineEdit;
    field->setObjectName(name);
    field->setAccessibleName(label);
    auto* choose = new QToolButton;
    choose->setObjectName(name + "File");
    choose->setText("…");
    choose->setToolTip("Choose a .npy file");
    auto* row = new QHBoxLayout;
    row->setSpacing(4);
    row->addWidget(field, 1);
    row->addWidget(choose);
    m_form->addRow(plainLabel(label));
    m_form->addRow(row);

    connect(field, &QLineEdit::editingFinished, this, [this, field, tensor, generator] {
        if (field->isModified()) {
            field->setModified(false);
            edit([&](LayerSetting& layer) {
                layer.*tensor = tensorFrom(field->text().trimmed(), generator, layer.*tensor);
            });
        }
    });
    connect(choose, &QToolButton::clicked, this, [this, label, tensor] {
        askForFiles(this, "Open " + label, "Tensors (*.npy)", [this, tensor](const QStringList& paths) {
            edit([&](LayerSetting& layer) { layer.*tensor = sourceText(paths.value(0)); });
        });
    });
    return field;
}

QSpinBox* LayerForm::addStep(const QString& label, const QString& name, Index LayerSetting::* step, int least)
{
    auto* box = new QSpinBox;
    box->setObjectName(name);
    box->setRange(least, 4096);
    box->setKeyboardTracking(false);
    m_form->addRow(label, box);
    connect(box, &QSpinBox::valueChanged, this,
            [this, step](int value) { edit([&](LayerSetting& layer) { layer.*step = value; }); });
    return box;
}

void LayerForm::edit(const std::function<void(LayerSetting&)>& change)
{
    ProblemSettings problem = m_exploration.state().session.problem;
    if (problem.layer) {
        change(*problem.layer);
        m_exploration.setProblem(problem);
    }
}

void LayerForm::refresh()
{
    const std::optional<LayerSetting> layer = m_exploration.state().session.problem.layer;
    if (std::exchange(m_shown, layer) == layer || !layer) {
        return;
    }
    display(*m_input, layer->input);
    display(*m_weights, layer->weights);
    for (const auto& [box, value] : {std::pair(m_stride, layer->stride), {m_pad, layer->pad}}) {
        const QSignalBlocker quiet(box);
        box->setValue(static_cast<int>(value));
    }
    m_mrelu->setChecked(layer->mreluBias.has_value());
    m_bias->setEnabled(layer->mreluBias.has_value());
    m_bias->display(layer->mreluBias ? exactText(*layer->mreluBias) : QString());
}

} // namespace spamm::ui
