#pragma once

#include "app/cli/syntax.h"
#include "compute/lab/arguments/options.h"

#include <filesystem>
#include <optional>
#include <vector>

/// What the commands, and both programs, share. Each add function binds options to a variable, which must outlive the
/// parsing.
namespace spamm::cli {

using OptionalPath = std::optional<std::filesystem::path>;

void addOptions(Syntax& syntax, const RequestOptions& options, Request& request);
void addPathOption(Syntax& syntax, std::string name, OptionalPath& path, std::string help);
void addRecordOption(Syntax& syntax, OptionalPath& path);

/// Calls requireSafeOutputs() for the outputs that were asked for and the problem's files.
void protectInputs(const std::vector<OptionalPath>& outputs, const Request& request);

/// What a SOURCE may be, for the foot of a help text.
std::string sourceHelp();

} // namespace spamm::cli
