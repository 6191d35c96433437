#include "ui/model/settings.h"

#include "compute/sources/generators/generator_spec.h"

#include <QFileInfo>

namespace spamm::ui {

SourceSetting sourceFrom(const QString& specOrPath)
{
    SourceSetting source{sourceText(specOrPath), {}};
    if (source.isFile() && !source.text.empty()) {
        source.text = std::filesystem::absolute(source.text).lexically_normal();
    }
    return source;
}

std::optional<BoxSpec> boxOf(const SourceSetting& source)
{
    try {
        return isBoxSpec(source.text) ? std::optional(parseBoxSpec(source.text)) : std::nullopt;
    } catch (const InputError&) {
        return std::nullopt;
    }
}

std::optional<KernelSpec> kernelOf(const SourceSetting& source)
{
    try {
        return isKernelSpec(source.text) ? std::optional(parseKernelSpec(source.text)) : std::nullopt;
    } catch (const InputError&) {
        return std::nullopt;
    }
}

void setSources(ProblemSettings& problem, const QStringList& specsOrPaths)
{
    problem.a = sourceFrom(specsOrPaths.front());
    problem.b = specsOrPaths.size() > 1 ? std::optional(sourceFrom(specsOrPaths[1])) : std::nullopt;
}

QString sourceName(const SourceSetting& source)
{
    if (!source.isFile()) {
        return shownSource(source.text);
    }
    const auto [file, name] = splitFileAndName(source.text);
    return printable(QFileInfo(shownSource(file)).fileName() + shownSource(name.empty() ? "" : ':' + name));
}

QString tensorName(const std::string& tensor)
{
    return isTensorSpec(tensor) ? shownSource(tensor) : printable(QFileInfo(shownSource(tensor)).fileName());
}

QStringList precisionNames()
{
    QStringList names;
    for (const Precision precision : entryPrecisions) {
        names << QString::fromUtf8(QByteArrayView(nameOf(precision)));
    }
    return names << QString::fromUtf8(QByteArrayView(nameOf(Precision::Mixed)));
}

QString matrixNames(const ProblemSettings& problem)
{
    if (const std::optional<LayerSetting>& layer = problem.layer) {
        return QString("%1 ∗ %2, stride %3, padding %4")
            .arg(tensorName(layer->weights), tensorName(layer->input), QString::number(layer->stride),
                 QString::number(layer->pad));
    }
    const QString transpose = problem.b ? ", B transposed" : " × its transpose";
    return sourceName(problem.a) + (problem.b ? " × " + sourceName(*problem.b) : "") +
           (problem.transposesB ? transpose : "") + (problem.reorder ? ", reordered" : "") +
           (problem.symmetric ? ", one triangle" : "");
}

QString folderOf(const ProblemSettings& problem)
{
    QStringList folders;
    for (const QString& file : filesOf(problem)) {
        folders << printable(QFileInfo(file).path());
    }
    folders.removeDuplicates();
    return folders.join(" × ");
}

QStringList filesOf(const ProblemSettings& problem)
{
    QStringList paths;
    for (const std::string& file : problem.files()) {
        paths << shownSource(file);
    }
    return paths;
}

Request sliderRequest(const ProblemSettings& problem, const Cut& cut, std::optional<Index> devices)
{
    if (devices) {
        return {"split", problem, cut, {}, {{"count", {static_cast<double>(*devices)}}}};
    }
    return {"analyze", problem, cut};
}

Request productRequest(const ProblemSettings& problem, const Cut& cut, const Measuring& measuring)
{
    return {problem.layer ? "conv" : "multiply", problem, cut, measuring};
}

std::vector<double> sizesOf(const ScalingSettings& scaling, const SourceSetting& source)
{
    if (source.isFile() || !scaling.sizes.empty()) {
        return source.isFile() ? std::vector<double>() : scaling.sizes;
    }
    try {
        const std::optional<BoxSpec> box = boxOf(source);
        const auto rows = [&] {
            return isKernelSpec(source.text) ? parseKernelSpec(source.text).points
                                             : parseGeneratorSpec(source.text).rows;
        };
        const auto size = static_cast<double>(box ? box->cells.front() : rows());
        if (box && box->isEquilateral()) {
            return {size, size + 1, size + 2, size + 3};
        }
        return {size, 2 * size, 4 * size, 8 * size, 16 * size};
    } catch (const InputError&) {
        return {};
    }
}

Request scalingRequest(const ProblemSettings& problem, const ScalingSettings& scaling)
{
    Request request{"scale", problem, Cut::error(scaling.error)};
    request.problem.b.reset();
    request.problem.transposesB = false;
    if (problem.a.isFile()) {
        request.problem.series = scaling.files;
    } else {
        request.parameters["sizes"] = sizesOf(scaling, problem.a);
    }
    return request;
}

QList<std::pair<QString, LayerSetting>> exampleLayers()
{
    QList<std::pair<QString, LayerSetting>> layers;
    for (const auto& [name, title, spec] : convExamples()) {
        layers.emplace_back(QString::fromStdString(title), LayerSetting{spec, 0.0});
    }
    return layers;
}

} // namespace spamm::ui
