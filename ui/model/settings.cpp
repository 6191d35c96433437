#include "ui/model/settings.h"

#include "compute/matrix/generator_spec.h"
#include "compute/studies/conv_layer.h"

#include <QFileInfo>

#include <functional>

namespace spamm::ui {

SourceSetting SourceSetting::from(const QString& specOrPath)
{
    SourceSetting source{specOrPath, {}};
    if (source.isFile()) {
        source.text = QFileInfo(specOrPath).absoluteFilePath();
    }
    return source;
}

bool SourceSetting::isFile() const
{
    return !isGeneratorSpec(text.toStdString());
}

QString SourceSetting::name() const
{
    return isFile() ? QFileInfo(text).fileName() : text;
}

QList<std::pair<QString, LayerSetting>> exampleLayers()
{
    QList<std::pair<QString, LayerSetting>> layers;
    for (const auto& [name, title, spec] : convExamples()) {
        layers.emplace_back(QString::fromStdString(title),
                            LayerSetting{QString::fromStdString(spec.input), QString::fromStdString(spec.weights),
                                         spec.stride, spec.pad, 0.0});
    }
    return layers;
}

bool isTensorFile(const QString& tensor)
{
    return !isTensorSpec(tensor.toStdString());
}

QString tensorName(const QString& tensor)
{
    return isTensorFile(tensor) ? QFileInfo(tensor).fileName() : tensor;
}

void ProblemSettings::setSources(const QStringList& specsOrPaths)
{
    a = SourceSetting::from(specsOrPaths.front());
    b = specsOrPaths.size() > 1 ? std::optional(SourceSetting::from(specsOrPaths[1])) : std::nullopt;
}

QStringList ProblemSettings::files() const
{
    QStringList paths;
    if (layer) {
        paths = {layer->input, layer->weights};
        paths.removeIf(std::not_fn(isTensorFile));
        return paths;
    }
    if (a.isFile()) {
        paths << a.text;
    }
    if (b && b->isFile()) {
        paths << b->text;
    }
    return paths;
}

QString ProblemSettings::matrixNames() const
{
    if (layer) {
        return QString("%1 ∗ %2, stride %3, padding %4")
            .arg(tensorName(layer->weights), tensorName(layer->input), QString::number(layer->stride),
                 QString::number(layer->pad));
    }
    return (b ? a.name() + " × " + b->name() : a.name()) + (reorder ? ", reordered" : "");
}

} // namespace spamm::ui
