#pragma once

#include "app/cli/syntax.h"
#include "compute/analysis/cut.h"
#include "compute/matrix/device.h"
#include "compute/io/open_source.h"

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

/// The options that several commands, and both programs, share. Each add function binds options to variables, which
/// must outlive the parsing.
namespace spamm::cli {

using OptionalPath = std::optional<std::filesystem::path>;

/// These throw InputError unless the whole text is one finite number, with a point whatever the locale.
double numberFrom(std::string_view text);
Index wholeNumberFrom(std::string_view text, Index least);

struct ComputeOptions {
    TileSize tile = TileSize::T32;
    Precision precision = Precision::Fp32;
    BackendChoice backend = BackendChoice::Auto;
};

/// --tile, --precision and --backend.
void addComputeOptions(Syntax& syntax, ComputeOptions& options);

/// At most one of --ratio, --threshold and --max-error.
void addCutOptions(Syntax& syntax, std::optional<Cut>& cut);

/// --header, --row-labels, --skip-lines, --separator and --decimal-comma.
void addReadOptions(Syntax& syntax, ReadOptions& options);

void addRatiosOption(Syntax& syntax, std::vector<double>& ratios, std::string help);
void addPathOption(Syntax& syntax, std::string name, OptionalPath& path, std::string help);

/// What a SOURCE may be, for the foot of a help text.
std::string sourceHelp();

} // namespace spamm::cli
