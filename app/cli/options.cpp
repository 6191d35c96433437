#include "app/cli/options.h"

#include "compute/analysis/analysis.h"
#include "compute/io/number_text.h"

#include <fmt/core.h>

#include <cmath>
#include <map>

namespace spamm::cli {
namespace {

ReadOptions::Presence presenceFrom(std::string_view text)
{
    if (text == "yes" || text == "no") {
        return text == "yes" ? ReadOptions::Presence::Present : ReadOptions::Presence::Absent;
    }
    if (text != "auto") {
        throw InputError(fmt::format("expected auto, yes or no, but found {}", excerpt(text)));
    }
    return ReadOptions::Presence::Detect;
}

char separatorFrom(std::string_view text)
{
    const std::map<std::string_view, char> separators{
        {"comma", ','}, {"semicolon", ';'}, {"tab", '\t'}, {"space", ' '}, {"bar", '|'}};
    for (const auto& [name, separator] : separators) {
        if (text == name || text == std::string_view(&separator, 1)) {
            return separator;
        }
    }
    throw InputError(fmt::format("expected comma, semicolon, tab, space or bar, but found {}", excerpt(text)));
}

std::vector<double> ratiosFrom(std::string_view text)
{
    std::vector<double> ratios;
    for (const std::string_view part : partsOf(text, ',')) {
        ratios.push_back(numberFrom(part));
        validate(Cut::ratio(ratios.back()));
    }
    if (std::ssize(ratios) > maxSweepPoints) {
        throw InputError(fmt::format("{} ratios are more than the limit of {}", ratios.size(), maxSweepPoints));
    }
    return ratios;
}

} // namespace

double numberFrom(std::string_view text)
{
    const std::optional<double> number = parseNumber(trimmed(text));
    if (!number || !std::isfinite(*number)) {
        throw InputError(numberProblem(trimmed(text)));
    }
    return *number;
}

Index wholeNumberFrom(std::string_view text, Index least)
{
    const std::optional<Index> number = parseWholeNumber(text);
    if (!number || *number < least) {
        throw InputError(fmt::format("expected a whole number from {} up, but found {}", least, excerpt(text)));
    }
    return *number;
}

void addComputeOptions(Syntax& syntax, ComputeOptions& options)
{
    syntax.options.push_back({"--tile", "T", "Edge of a tile: 16, 32 (default), 64 or 128",
                              [&](const std::string& text) { options.tile = tileSizeOf(wholeNumberFrom(text, 1)); }});
    syntax.options.push_back({"--precision", "P", "fp32 (default), fp64, fp16, bf16 or tf32",
                              [&](const std::string& text) { options.precision = parsePrecision(text); }});
    syntax.options.push_back({"--backend", "NAME", "auto (default: the GPU where one works), cuda or cpu",
                              [&](const std::string& text) { options.backend = parseBackendChoice(text); }});
}

void addCutOptions(Syntax& syntax, std::optional<Cut>& cut)
{
    const auto setter = [&cut](Cut::Kind kind) {
        return [&cut, kind](const std::string& text) {
            if (cut) {
                throw InputError("give only one of --ratio, --threshold and --max-error");
            }
            cut = Cut{kind, numberFrom(text)};
            validate(*cut);
        };
    };
    syntax.options.push_back(
        {"--ratio", "R", "Keep this share of the tile products, above 0 and up to 1", setter(Cut::Kind::Ratio)});
    syntax.options.push_back({"--threshold", "TAU", "Keep the products whose tile norms multiply to TAU or more",
                              setter(Cut::Kind::Threshold)});
    syntax.options.push_back(
        {"--max-error", "EPS", "Keep the skipping error within EPS; rounding adds to it", setter(Cut::Kind::MaxError)});
}

void addReadOptions(Syntax& syntax, ReadOptions& options)
{
    syntax.options.push_back({"--header", "auto|yes|no", "Text tables: whether a row of column names comes first",
                              [&](const std::string& text) { options.header = presenceFrom(text); }});
    syntax.options.push_back({"--row-labels", "auto|yes|no", "Text tables: whether the first column names the rows",
                              [&](const std::string& text) { options.rowLabels = presenceFrom(text); }});
    syntax.options.push_back({"--skip-lines", "N", "Text tables: pass over the first N lines",
                              [&](const std::string& text) { options.skipLines = wholeNumberFrom(text, 0); }});
    syntax.options.push_back({"--separator", "NAME", "Text tables: comma, semicolon, tab, space or bar",
                              [&](const std::string& text) { options.separator = separatorFrom(text); }});
    syntax.options.push_back({"--decimal-comma", "", "Text tables: a cell such as 1,204 means 1.204",
                              [&](const std::string&) { options.decimalComma = true; }});
}

void addRatiosOption(Syntax& syntax, std::vector<double>& ratios, std::string help)
{
    syntax.options.push_back(
        {"--ratios", "R,R,...", std::move(help), [&](const std::string& text) { ratios = ratiosFrom(text); }});
}

void addPathOption(Syntax& syntax, std::string name, OptionalPath& path, std::string help)
{
    syntax.options.push_back({std::move(name), "FILE", std::move(help), [&](const std::string& text) { path = text; }});
}

std::string sourceHelp()
{
    return R"(A matrix is a file or a generator.
  Files: Matrix Market, CSV and other text tables, .npy (all also gzipped), .npz
  Generators, with d = |row - column|:
    exp:n=4096,c=1,v=0.9        c * v^d
    alg:n=4096,c=0.1,v=0.1      c / (d^v + 1)
    ones:n=4096                 1
  Each also takes rows= and cols= in place of n=, noise=0..1, signs=random and seed=.)";
}

} // namespace spamm::cli
