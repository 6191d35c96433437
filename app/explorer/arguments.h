#pragma once

#include "app/cli/options.h"
#include "ui/model/state.h"

#include <span>

namespace spamm::explorer {

/// The command line of spamm-explorer. What is not given stays as the session, or the default, has it.
struct Arguments {
    QStringList sources;                                ///< A session, or A, or A and B, or none for the first example.
    std::vector<std::function<void(Request&)>> changes; ///< One for each option that was given.
    std::optional<std::string> structure;
    cli::OptionalPath exportFolder;
    Request iteration; ///< What the options of an iteration say, as `spamm` would take them.
};

/// None if --help or --version has been answered. Throws InputError.
std::optional<Arguments> parseArguments(std::span<const std::string> words);

/// Throws InputError if the session file cannot be read.
ui::Session sessionOf(const Arguments& arguments);

} // namespace spamm::explorer
