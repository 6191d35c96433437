#include "compute/lab/json/request_json.h"

#include "compute/lab/devices.h"

namespace spamm {
namespace {

template <typename Enum>
void transferName(const JsonPlace& json, Enum& value, Enum (*parse)(std::string_view))
{
    std::string name(nameOf(value));
    json.pass(name);
    value = parse(name);
}

/// Under the key "generator" or "file". Returns whether it is a file.
bool transferOrigin(const JsonPlace& json, std::string& text, bool isFile)
{
    if (json.isRead() ? !json["generator"].isNull() : !isFile) {
        json["generator"].pass(text);
        return false;
    }
    transferPath(json["file"], text);
    return true;
}

void transferSeparator(const JsonPlace& json, std::optional<char>& separator)
{
    if (json.holds(separator.has_value())) {
        std::string text(1, separator.value_or(' '));
        json.pass(text);
        if (text.size() != 1) {
            json.refuse("one character");
        }
        separator = text.front();
    }
}

/// Each key is left out at its default.
void transferTriplets(const JsonPlace& json, ReadOptions& read)
{
    const auto holds = [&](const std::string& key, bool isSet) { return json.isRead() ? json[key].holds() : isSet; };
    if (holds("format", read.format != ReadOptions::Format::Detect)) {
        transferChoice(json["format"], read.format, {"detect", "table", "triplets"});
    }
    if (holds("index_base", read.indexBase != ReadOptions::IndexBase::Detect)) {
        transferChoice(json["index_base"], read.indexBase, {"detect", "zero", "one"});
    }
    if (holds("symmetry", read.symmetry.has_value())) {
        Symmetry symmetry = read.symmetry.value_or(Symmetry::General);
        transferChoice(json["symmetry"], symmetry, {"general", "symmetric", "skew"});
        read.symmetry = symmetry;
    }
}

} // namespace

void transferPath(const JsonPlace& json, std::string& path)
{
    const std::filesystem::path& folder = json.folder();
    const bool isRelative = !folder.empty() && std::filesystem::path(path).is_absolute();
    std::string stored = isRelative ? std::filesystem::path(path).lexically_relative(folder).string() : path;
    json.passFileName(stored);
    if (json.isRead()) {
        path = folder.empty() || stored.empty() ? stored : (folder / stored).lexically_normal().string();
    }
}

void transfer(const JsonPlace& json, TileSize& tile)
{
    Index edge = edgeOf(tile);
    json.pass(edge);
    tile = tileSizeOf(edge);
}

void transfer(const JsonPlace& json, Precision& precision)
{
    transferName(json, precision, parsePrecision);
}

void transfer(const JsonPlace& json, SplitKind& split)
{
    transferName(json, split, parseSplitKind);
}

void transfer(const JsonPlace& json, Measure& measure)
{
    transferName(json, measure, parseMeasure);
}

void transfer(const JsonPlace& json, Cut& cut)
{
    transferChoice(json["kind"], cut.kind, {"ratio", "threshold", "max_error", "error"});
    transfer(json["value"], cut.value);
    validate(cut);
}

void transfer(const JsonPlace& json, SourceSetting& source)
{
    if (transferOrigin(json, source.text, source.isFile())) {
        const std::vector<std::string> presences{"detect", "present", "absent"};
        transferChoice(json["header"], source.read.header, presences);
        transferChoice(json["row_labels"], source.read.rowLabels, presences);
        transfer(json["skip_lines"], source.read.skipLines);
        transferSeparator(json["separator"], source.read.separator);
        transfer(json["decimal_comma"], source.read.decimalComma);
        transferTriplets(json, source.read);
    }
}

void transfer(const JsonPlace& json, LayerSetting& layer)
{
    transferOrigin(json["input"], layer.input, !isTensorSpec(layer.input));
    transferOrigin(json["weights"], layer.weights, !isTensorSpec(layer.weights));
    transfer(json["stride"], layer.stride);
    transfer(json["pad"], layer.pad);
    transfer(json["mrelu_bias"], layer.mreluBias);
}

void transfer(const JsonPlace& json, Measuring& measuring)
{
    transferIfThere(json["drop"], measuring.drop);
    transferIfThere(json["measure"], measuring.measure);
    validateDrop(measuring.drop);
}

void transfer(const JsonPlace& json, Request& request)
{
    ProblemSettings& problem = request.problem;
    transferIfThere(json["study"], request.study);
    transfer(json["a"], problem.a);
    transfer(json["b"], problem.b);
    transfer(json["layer"], problem.layer);
    transferIfThere(json["reorder"], problem.reorder);
    transferIfThere(json["symmetric"], problem.symmetric);
    transferIfThere(json["transpose_b"], problem.transposesB);
    transfer(json["tile"], problem.tile);
    transfer(json["precision"], problem.precision);
    transferName(json["backend"], problem.backend, parseBackendChoice);
    if (json["kernels"].holds()) {
        transferName(json["kernels"], problem.kernels, parseKernels);
    }
    transferIfThere(json["devices"], problem.devices);
    transfer(json["split"], problem.split);
    if (json["series"].holds(!problem.series.empty())) {
        transferEach(json["series"], problem.series, std::mem_fn(&JsonPlace::passFileName));
    }
    transfer(json["cut"], request.cut);
    transfer(json, request.measuring);
    transferIfThere(json["parameters"], request.parameters);
    transfer(json["step_precision"], request.stepPrecision);
    // Version 1 has "fp64" there for mixed steps, and "mixed" in the problem.
    if (request.stepPrecision && request.problem.precision == Precision::Mixed) {
        request.stepPrecision = Precision::Mixed;
    }
}

} // namespace spamm
