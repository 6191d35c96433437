#pragma once

#include "compute/matrix/device.h"
#include "compute/io/open_source.h"

#include <QString>
#include <QStringList>

#include <optional>

namespace spamm::ui {

/// Where a matrix comes from.
struct SourceSetting {
    QString text; ///< A generator, or the absolute path of a file.
    ReadOptions read;

    /// From a generator, or a path that may be relative to the working directory.
    static SourceSetting from(const QString& specOrPath);

    bool isFile() const;

    /// The generator, or the file's name without its folder.
    QString name() const;

    bool operator==(const SourceSetting&) const = default;
};

/// A convolution layer, as the product of its weights and im2col of its input.
struct LayerSetting {
    QString input; ///< Each tensor is a generator, or the absolute path of a file.
    QString weights;
    Index stride = 1;
    Index pad = 0;
    std::optional<double> mreluBias;

    bool operator==(const LayerSetting&) const = default;
};

/// Those of `spamm conv --example`, by title, with an MReLU that adds nothing.
QList<std::pair<QString, LayerSetting>> exampleLayers();

bool isTensorFile(const QString& tensor);

/// The generator, or the file's name without its folder.
QString tensorName(const QString& tensor);

/// All that the norm maps depend on.
struct ProblemSettings {
    SourceSetting a;
    std::optional<SourceSetting> b;    ///< Unset where B is A.
    std::optional<LayerSetting> layer; ///< Takes the place of A and B, which are kept for when it goes.
    bool reorder = false;              ///< Never with a layer.
    TileSize tile = TileSize::T32;
    Precision precision = Precision::Fp32;
    BackendChoice backend = BackendChoice::Auto;

    /// Sets A, and B if there is a second entry.
    void setSources(const QStringList& specsOrPaths);

    QStringList files() const;
    QString matrixNames() const;

    bool operator==(const ProblemSettings&) const = default;
};

} // namespace spamm::ui
