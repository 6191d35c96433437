#pragma once

#include "compute/lab/request.h"
#include "compute/sources/generators/box_spec.h"
#include "compute/sources/generators/kernel_spec.h"
#include "ui/model/file_names.h"

#include <QString>
#include <QStringList>

// The settings of a problem, as the window names them and takes them in. It holds files by their absolute paths.

namespace spamm::ui {

/// From a generator, or a path that may be relative to the working directory.
SourceSetting sourceFrom(const QString& specOrPath);

/// None for any other source, or a generator that does not parse, which the loader reports.
std::optional<BoxSpec> boxOf(const SourceSetting& source);
std::optional<KernelSpec> kernelOf(const SourceSetting& source);

/// Sets A, and B if there is a second entry.
void setSources(ProblemSettings& problem, const QStringList& specsOrPaths);

/// The generator, or the file's name without its folder.
QString sourceName(const SourceSetting& source);
QString tensorName(const std::string& tensor);

/// All that parsePrecision() takes.
QStringList precisionNames();

QString matrixNames(const ProblemSettings& problem);
QString folderOf(const ProblemSettings& problem);
QStringList filesOf(const ProblemSettings& problem);

/// What the window runs at a cut: on every step of the slider, and once that rests.
Request sliderRequest(const ProblemSettings& problem, const Cut& cut, std::optional<Index> devices);
Request productRequest(const ProblemSettings& problem, const Cut& cut, const Measuring& measuring);

/// A is squared at several sizes: those of its generator, or beside other files.
struct ScalingSettings {
    double error = 1e-6;
    std::vector<double> sizes = {}; ///< Empty for some from the present one up.
    std::vector<std::string> files = {};

    bool operator==(const ScalingSettings&) const = default;
};

/// The chosen ones, or the usual. None for a file.
std::vector<double> sizesOf(const ScalingSettings& scaling, const SourceSetting& source);
Request scalingRequest(const ProblemSettings& problem, const ScalingSettings& scaling);

/// Those of `spamm conv --example`, by title, with an MReLU that adds nothing.
QList<std::pair<QString, LayerSetting>> exampleLayers();

} // namespace spamm::ui
