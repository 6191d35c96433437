#pragma once

#include "ui/model/state.h"

namespace spamm::ui {

struct Example {
    QString title;
    QString help;
    QStringList sources; ///< Generators, or the names of files in the program's resources.
    Cut cut;
    std::optional<LayerSetting> layer = std::nullopt; ///< In place of sources.
    std::optional<IterationSettings> iteration = std::nullopt;
    std::optional<ScalingSettings> scaling = std::nullopt;
};

/// The window opens on the first.
const std::vector<Example>& examples();

/// A file is first copied out of the program into the user's data folder, where `spamm` and sessions can find it too.
/// Throws std::system_error if that fails.
Session sessionOf(const Example& example);

} // namespace spamm::ui
