#pragma once

#include "compute/backend.h"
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

/// All that the norm maps depend on.
struct ProblemSettings {
    SourceSetting a;
    std::optional<SourceSetting> b; ///< Unset where B is A.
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
