#include "compute/lab/arguments/options.h"

#include "compute/lab/arguments/option_values.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace spamm {
namespace {

using Text = RequestOption::Text;
using Word = const std::string&;

template <typename T>
Text textIf(bool given, const T& value)
{
    return given ? Text(fmt::format("{}", value)) : std::nullopt;
}

RequestOption cutOption(std::string name, std::string value, std::string help, Cut::Kind kind)
{
    const auto set = [kind](Request& r, Word text) {
        if (r.cut) {
            throw InputError("give only one of --ratio, --threshold, --max-error and --error");
        }
        validate(r.cut.emplace(Cut{kind, numberFrom(text)}));
    };
    const auto get = [kind](const Request& r) { return r.cut ? textIf(r.cut->kind == kind, r.cut->value) : Text(); };
    return {std::move(name), std::move(value), std::move(help), set, get};
}

LayerSetting& layerOf(Request& request)
{
    return request.problem.layer ? *request.problem.layer : request.problem.layer.emplace();
}

template <typename T, typename Parse>
RequestOption layerOption(std::string name, std::string value, std::string help, T ConvSpec::* member, Parse parse)
{
    return {std::move(name), std::move(value), std::move(help),
            [member, parse](Request& r, Word text) { layerOf(r).*member = parse(text); },
            [member](const Request& r) { return r.problem.layer ? textIf(true, *r.problem.layer.*member) : Text(); }};
}

RequestOptions layerOptions()
{
    const auto asItIs = [](Word text) { return text; };
    return {{"--example", "NAME", "Take what is not given from a generated layer: 1x1 or 3x3",
             [](Request& r, Word text) { r.problem.layer = {exampleFrom(text), std::nullopt}; },
             [](const Request&) { return Text(); }},
            layerOption("--input", "X", "The input, NCHW", &ConvSpec::input, asItIs),
            layerOption("--weights", "W", "The weights, OIHW", &ConvSpec::weights, asItIs),
            layerOption("--stride", "S", "The step between windows (default: 1)", &ConvSpec::stride,
                        [](Word text) { return wholeNumberFrom(text, 1); }),
            layerOption("--pad", "P", "Zeros around each image (default: 0)", &ConvSpec::pad,
                        [](Word text) { return wholeNumberFrom(text, 0); }),
            {"--mrelu", "BIAS", "Apply max(y, 0) + BIAS, and report the errors before and after it",
             [](Request& r, Word text) { layerOf(r).mreluBias = numberFrom(text); },
             [](const Request& r) {
                 const std::optional<double> bias = r.problem.layer.value_or(LayerSetting{}).mreluBias;
                 return textIf(bias.has_value(), bias.value_or(0.0));
             }}};
}

RequestOptions deviceOptions()
{
    return {
        {"--kernels", "NAME", "On a GPU: fastest (default), portable (mma.sync) or plain (no tensor cores)",
         [](Request& r, Word text) { r.problem.kernels = parseKernels(text); },
         [](const Request& r) { return textIf(r.problem.kernels != CudaKernels::Fastest, nameOf(r.problem.kernels)); }},
        {"--devices", "N,N,...", "Share the work among these GPUs; one may be named twice",
         [](Request& r, Word text) { r.problem.devices = devicesFrom(text); },
         [](const Request& r) {
             return textIf(!r.problem.devices.empty(), fmt::format("{}", fmt::join(r.problem.devices, ",")));
         }},
        {"--split", "NAME", "How they share the rows: balanced by the workload (default), or in equal bands",
         [](Request& r, Word text) { r.problem.split = parseSplitKind(text); },
         [](const Request& r) { return r.problem.split ? Text(nameOf(*r.problem.split)) : Text(); }}};
}

/// Those of a product, with the meaning that they have in an iteration.
RequestOptions iterationOptions(const StudyDefinition& study, const RequestOptions& parameters)
{
    RequestOptions operands = operandOptions();
    if (study.inputs == Inputs::Overlap) {
        operands = {{"S", "", "The symmetric, positive definite matrix: a file or a generator", operands[0].set,
                     operands[0].get}};
    } else {
        operands = {
            {"F", "", "The symmetric Fock matrix or Hamiltonian: a file or a generator", operands[0].set,
             operands[0].get},
            {"--overlap", "S", "The overlap matrix (default: the identity)", operands[1].set, operands[1].get},
            {"--method", "NAME",
             "spamm, dense (the eigensolver), or auto (default): the faster, unless a tile or a precision is given",
             [](Request& r, Word text) { r.method = parseMethod(text); },
             [](const Request& r) { return textIf(r.method != Method::Auto, nameOf(r.method)); }}};
    }
    RequestOptions compute = computeOptions();
    *std::ranges::find(compute, "--precision", &RequestOption::name) = {
        "--precision", "P", "fp32, mixed or fp64 (default: the cheapest one that will do)",
        [](Request& r, Word text) { r.stepPrecision = parsePrecision(text); },
        [](const Request& r) { return r.stepPrecision ? Text(nameOf(*r.stepPrecision)) : Text(); }};
    operands.push_back({"--pattern", "P", "Write the result at the entries of this matrix alone, such as the overlap",
                        [](Request& r, Word text) { r.problem.pattern = text; },
                        [](const Request& r) { return r.problem.pattern; }});
    return joined(
        {operands, parameters, compute, {deviceOptions().at(0), deviceOptions().at(1)}, readOptions(), orderOptions()});
}

/// Those of a product, of which the tile size and the precision may be lists.
RequestOptions listOptions()
{
    RequestOptions options = computeOptions();
    const auto takeList = [](RequestOption& option, auto setRest, auto getRest) {
        option.value += "," + option.value + ",...";
        option.help += ". A list runs each";
        option.set = [setFirst = option.set, setRest](Request& r, Word text) {
            std::vector<std::string> words = wordsFrom(text);
            setFirst(r, words.front());
            std::for_each(words.begin() + 1, words.end(), [&](Word word) { setRest(r, word); });
        };
        option.get = [getFirst = option.get, getRest](const Request& r) {
            std::string text = getFirst(r).value_or("");
            for (const auto& more : getRest(r)) {
                text += fmt::format(",{}", more);
            }
            return text;
        };
    };
    takeList(
        options[0], [](Request& r, Word word) { r.moreTiles.push_back(tileSizeOf(wholeNumberFrom(word, 1))); },
        [](const Request& r) {
            std::vector<Index> edges(r.moreTiles.size());
            std::ranges::transform(r.moreTiles, edges.begin(), edgeOf);
            return edges;
        });
    takeList(
        options[1], [](Request& r, Word word) { r.morePrecisions.emplace_back(nameOf(parsePrecision(word))); },
        [](const Request& r) { return r.morePrecisions; });
    return options;
}

RequestOptions seriesOptions()
{
    RequestOption first = operandOptions().front();
    first.help = "A square matrix, which is multiplied by itself: a file or a generator";
    return {first,
            {"MORE...", "", "Further ones", [](Request& r, Word text) { r.problem.series.push_back(text); }, nullptr,
             [](const Request& r) { return r.problem.series; }}};
}

RequestOptions parameterOptions(const StudyDefinition& study)
{
    RequestOptions options;
    for (const Parameter& parameter : study.parameters) {
        options.push_back(
            {"--" + parameter.name, parameter.value, parameter.help,
             [parameter](Request& r, Word text) { parameter.check(r.parameters[parameter.name] = numbersFrom(text)); },
             [name = parameter.name](const Request& r) {
                 return textIf(r.parameters.contains(name), fmt::format("{}", fmt::join(r.numbers(name), ",")));
             }});
    }
    return options;
}

} // namespace

RequestOptions operandOptions()
{
    return {{"A", "", "The left matrix: a file or a generator", [](Request& r, Word text) { r.problem.a.text = text; },
             [](const Request& r) { return r.problem.a.text; }},
            {"B", "", "The right matrix (default: A)", [](Request& r, Word text) { r.problem.b = {text, {}}; },
             [](const Request& r) { return r.problem.b ? Text(r.problem.b->text) : Text(); }}};
}

RequestOptions cutOptions()
{
    return {
        cutOption("--ratio", "R", "Keep this share of the tile products, above 0 and up to 1", Cut::Kind::Ratio),
        cutOption("--threshold", "TAU", "Keep the products whose tile norms multiply to TAU or more",
                  Cut::Kind::Threshold),
        cutOption("--max-error", "EPS", "Keep the skipping error within EPS; rounding adds to it", Cut::Kind::MaxError),
        cutOption("--error", "R", "Skip what a relative error of R allows, rounding included", Cut::Kind::Error)};
}

RequestOptions measuringOptions()
{
    return {
        {"--drop", "D", "Do not keep the tiles of the result whose norm is below D (default: 0)",
         [](Request& r, Word text) { validateDrop(r.measuring.drop = numberFrom(text)); },
         [](const Request& r) { return textIf(r.measuring.drop != 0.0, r.measuring.drop); }},
        {"--measure", "HOW", "The error: exact (default), probe (a quick estimate) or none",
         [](Request& r, Word text) { r.measuring.measure = parseMeasure(text); },
         [](const Request& r) { return textIf(r.measuring.measure != Measure::Exact, nameOf(r.measuring.measure)); }}};
}

RequestOptions computeOptions()
{
    return {{"--tile", "T", "Edge of a tile: 16, 32 (default), 64 or 128",
             [](Request& r, Word text) {
                 r.problem.tile = tileSizeOf(wholeNumberFrom(text, 1));
                 r.namesTile = r.study == "density";
             },
             [](const Request& r) { return textIf(r.method != Method::Dense, edgeOf(r.problem.tile)); }},
            {"--precision", "P", "fp32 (default), fp64, fp16, bf16, tf32, or mixed: fp64 only where it counts",
             [](Request& r, Word text) {
                 r.problem.precision = parsePrecision(text);
                 r.namesPrecision = true;
             },
             [](const Request& r) { return Text(nameOf(r.problem.precision)); }},
            {"--backend", "NAME", "auto (default: the GPU where one works), cuda or cpu",
             [](Request& r, Word text) { r.problem.backend = parseBackendChoice(text); },
             [](const Request& r) { return Text(nameOf(r.problem.backend)); }}};
}

RequestOptions orderOptions()
{
    return {{"--reorder", "", "Permute the rows and columns of square A and B to bring out their decay",
             [](Request& r, Word) { r.problem.reorder = true; },
             [](const Request& r) { return textIf(r.problem.reorder, true); }},
            {"--no-reorder", "", "Keep the given order, even for a result to an --error where another would pay",
             [](Request& r, Word) { r.keepsOrder = true; },
             [](const Request& r) { return textIf(r.keepsOrder, true); }}};
}

RequestOptions symmetryOptions()
{
    return {{"--symmetric", "", "Compute one triangle of the square of a symmetric A, and mirror it",
             [](Request& r, Word) { r.problem.symmetric = true; },
             [](const Request& r) { return textIf(r.problem.symmetric, true); }}};
}

RequestOptions transposeOptions()
{
    return {{"--transpose-b", "", "Multiply by the transpose of B, or without B by that of A",
             [](Request& r, Word) { r.problem.transposesB = true; },
             [](const Request& r) { return textIf(r.problem.transposesB, true); }}};
}

RequestOptions joined(std::initializer_list<RequestOptions> groups)
{
    RequestOptions all;
    for (const RequestOptions& group : groups) {
        all.insert(all.end(), group.begin(), group.end());
    }
    return all;
}

RequestOptions optionsOf(const StudyDefinition& study)
{
    if (study.iterates()) {
        return iterationOptions(study, parameterOptions(study));
    }
    if (study.inputs == Inputs::Series) {
        return joined({seriesOptions(),
                       {cutOptions().back()},
                       parameterOptions(study),
                       computeOptions(),
                       {deviceOptions().front()},
                       readOptions(),
                       orderOptions(),
                       symmetryOptions()});
    }
    if (study.choosesSettings) {
        const RequestOption overlap{"--overlap", "S", "B, as the overlap of a density matrix (default: the identity)",
                                    operandOptions()[1].set, [](const Request&) { return Text(); }};
        return joined({operandOptions(),
                       {cutOptions().back(), computeOptions().back(), deviceOptions().front(), overlap},
                       parameterOptions(study),
                       readOptions(),
                       transposeOptions()});
    }
    return joined({study.needsLayer() ? layerOptions() : operandOptions(),
                   study.cut == CutUse::None ? RequestOptions() : cutOptions(), parameterOptions(study),
                   study.takesMeasuring ? measuringOptions() : RequestOptions(),
                   study.takesLists ? listOptions() : computeOptions(), deviceOptions(),
                   study.needsLayer()
                       ? RequestOptions()
                       : joined({readOptions(), orderOptions(), symmetryOptions(), transposeOptions()})});
}

} // namespace spamm
