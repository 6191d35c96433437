#include "compute/bindings/calls.h"

#include "compute/matrix/sparse_source.h"
#include "compute/run/run.h"

// After the engine's headers, which have a Product of their own.
#include "spamm/spamm.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <limits>
#include <utility>

namespace spamm::bindings {
namespace {

std::vector<Cut> cutsIn(const Options& options)
{
    std::vector<Cut> cuts;
    const auto add = [&cuts](Cut::Kind kind, const std::optional<double>& value) {
        if (value) {
            cuts.push_back({kind, *value});
        }
    };
    add(Cut::Kind::Error, options.error);
    add(Cut::Kind::Threshold, options.threshold);
    add(Cut::Kind::Ratio, options.ratio);
    add(Cut::Kind::MaxError, options.maxError);
    return cuts;
}

Request requestFor(std::string study, const Options& options)
{
    Request request{std::move(study)};
    request.problem.tile = tileSizeOf(options.tile);
    request.problem.precision = Precision::Fp64;
    request.problem.backend = parseBackendChoice(options.backend);
    request.problem.reorder = options.reorder;
    return request;
}

Request productRequest(std::string study, const Options& options)
{
    const std::vector<Cut> cuts = cutsIn(options);
    if (cuts.size() != 1) {
        throw InputError("say how much to keep with exactly one of error, threshold, ratio and max_error");
    }
    Request request = requestFor(std::move(study), options);
    request.cut = cuts.front();
    request.measuring = {options.drop, parseMeasure(options.measure)};
    if (options.precision) {
        setPrecision(request.problem, *options.precision);
    }
    return request;
}

Request iterationRequest(std::string study, const Options& options)
{
    const std::vector<Cut> cuts = cutsIn(options);
    if (cuts.size() != 1 || options.ratio || options.maxError) {
        throw InputError("an iteration takes exactly one of error and threshold");
    }
    if (options.drop != 0.0 || parseMeasure(options.measure) != Measure::None) {
        throw InputError("drop and measure are for products: an iteration chooses what to drop, and checks itself");
    }
    Request request = requestFor(std::move(study), options);
    request.parameters[options.error ? "error" : "threshold"] = {cuts.front().value};
    request.wanted.result = true;
    if (options.precision) {
        setPrecision(request.problem, *options.precision);
        request.stepPrecision = std::exchange(request.problem.precision, Precision::Fp64);
    }
    return request;
}

/// A null B is the request's way of saying that there is one matrix only.
Record runOn(Request request, const SourcePtr& a, const SourcePtr& b, const Progress& progress)
{
    request.problem.a = {a->name(), {}};
    if (b) {
        request.problem.b = SourceSetting{b->name(), {}};
    }
    validate(request);
    const Operands operands{{a, {}}, {b ? b : a, {}}};
    const auto prepared = Preparation().prepare(request.problem, operands, studyNamed(request.study).reach, progress);
    return run(request, *prepared, progress);
}

Answer answerOf(const Record& record)
{
    return {record.result, record.json(), record.warnings};
}

SourcePtr sourceOf(const SparseGrid<std::int32_t>& workload, const Progress& progress)
{
    SparseGrid<double> counts(workload.cols(), {workload.starts().begin(), workload.starts().end()},
                              {workload.columns().begin(), workload.columns().end()},
                              {workload.values().begin(), workload.values().end()});
    return std::make_shared<const SparseSource>("the workload", std::move(counts), progress);
}

} // namespace

Answer analyze(const SourcePtr& a, const SourcePtr& b, const Options& options, const Progress& progress)
{
    Request request = productRequest("analyze", options);
    request.wanted.cutMaps = CutMaps::Workload;
    const Record record = runOn(std::move(request), a, b, progress);
    return {sourceOf(record.cut.maps.workload, progress), record.json(), record.warnings};
}

Answer multiply(const SourcePtr& a, const SourcePtr& b, const Options& options, const Progress& progress)
{
    Request request = productRequest("multiply", options);
    request.wanted.result = true;
    return answerOf(runOn(std::move(request), a, b, progress));
}

Answer inverseRoot(const SourcePtr& overlap, const Options& options, const Progress& progress)
{
    return answerOf(runOn(iterationRequest("inverse-root", options), overlap, nullptr, progress));
}

Answer density(const SourcePtr& fock, const SourcePtr& overlap, Index occupied, const Options& options,
               const Progress& progress)
{
    if (occupied < 1 || occupied > fock->rows()) {
        throw InputError(fmt::format("the occupied orbitals must number from 1 to {}, the rows of {}, not {}",
                                     fock->rows(), fock->name(), occupied));
    }
    Request request = iterationRequest("density", options);
    request.parameters["occupied"] = {static_cast<double>(occupied)};
    return answerOf(runOn(std::move(request), fock, overlap, progress));
}

double figureIn(const std::string& json, const std::string& key)
{
    const auto report = nlohmann::ordered_json::parse(json);
    std::vector<std::string> keys;
    for (const auto& field : report.items()) {
        if (!field.value().is_number() && !field.value().is_null()) {
            continue;
        }
        if (field.key() == key) {
            return field.value().is_null() ? std::numeric_limits<double>::quiet_NaN() : field.value().get<double>();
        }
        keys.push_back(field.key());
    }
    throw InputError(fmt::format("the report has no figure '{}': choose from {}", key, fmt::join(keys, ", ")));
}

} // namespace spamm::bindings
