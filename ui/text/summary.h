#pragma once

#include "compute/lab/studies/scale/scaling.h"
#include "ui/model/state.h"

#include <span>

namespace spamm::ui {

/// The answer in words and numbers. All of it is plain text.
struct Summary {
    QString headline;
    QString details;
    QString product; ///< What the computed C holds and took. Empty for a layer.
    QStringList warnings;
};

Summary summaryOf(const State& state);

/// The settings, for the foot of an exported figure.
QString captionOf(const Results& results);

QString scalingCaptionOf(const Results& results, const Scaling& scaling);

/// A figure that compares runs names their settings in its legend, and so leaves them out.
QString captionOf(const State& state, bool withSettings = true);

/// A short name for each run, made of what tells them apart.
QStringList runLabels(std::span<const Curves* const> runs);

/// Tile size, precision and matrices.
QString fullLabel(const Curves& run);

/// The dense library, without the details in brackets, but flagged if it is not at its best.
QString denseName(const Benchmark& benchmark);

} // namespace spamm::ui
