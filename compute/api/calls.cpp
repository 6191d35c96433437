#include "compute/api/calls.h"

#include "compute/api/gpu_products.h"
#include "compute/api/placement.h"
#include "compute/cuda/arrays/gpu_arrays.h"
#include "compute/lab/run.h"
#include "compute/lab/widening.h"
#include "compute/matrix/guards/tiny_products.h"
#include "compute/solvers/iteration.h"
#include "compute/sources/sparse_source.h"

// After the engine's headers, which have a Product of their own.
#include "spamm/spamm.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <limits>
#include <utility>

namespace spamm::api {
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

Placement placementIn(const Options& options)
{
    return placementOf(options.backend, options.gpu);
}

Request requestFor(std::string study, const Options& options)
{
    Request request{std::move(study)};
    request.problem.tile = tileSizeOf(options.tile);
    request.problem.precision = Precision::Fp64;
    request.problem.backend = placementIn(options).backend;
    request.problem.reorder = options.reorder;
    return request;
}

Request productRequest(std::string study, const Options& options, Precision byDefault)
{
    const std::vector<Cut> cuts = cutsIn(options);
    if (cuts.size() != 1) {
        throw InputError("say how much to keep with exactly one of error, threshold, ratio and max_error");
    }
    Request request = requestFor(std::move(study), options);
    request.cut = cuts.front();
    request.measuring = {options.drop, parseMeasure(options.measure)};
    request.problem.symmetric = options.symmetric;
    request.problem.precision = byDefault;
    request.namesPrecision = options.precision.has_value();
    if (options.precision) {
        request.problem.precision = parsePrecision(*options.precision);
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
    if (options.symmetric) {
        throw InputError("symmetric is for products: an iteration uses symmetry by itself");
    }
    Request request = requestFor(std::move(study), options);
    request.parameters[options.error ? "error" : "threshold"] = {cuts.front().value};
    if (options.precision) {
        request.stepPrecision = parsePrecision(*options.precision);
    }
    return request;
}

/// A request on the caller's own matrices. A null B is its way of saying that there is one matrix only.
struct Call {
    Request request;
    SourcePtr a;
    SourcePtr b;
    Placement placement;
};

std::shared_ptr<Prepared> prepare(Call& call, const Progress& progress)
{
    Request& request = call.request;
    request.problem.a = {call.a->name(), {}};
    if (call.b) {
        request.problem.b = SourceSetting{call.b->name(), {}};
    }
    validate(request);
    const DevicePtr device = call.placement.device();
    const Operands operands{{call.a, {}}, {call.b ? call.b : call.a, {}}};
    const Reach reach = studyNamed(request.study).reach;
    Preparation preparation([&](BackendChoice) -> const DevicePtr& { return device; });
    const auto prepareWith = [&](const ProblemSettings& settings) {
        if (!settings.reorder) {
            requireMemoryToReach(reach, *device,
                                 {operands.a.source, operands.b.source, settings.tile, settings.precision});
        }
        return preparation.prepare(settings, operands, reach, progress);
    };
    return prepareWideEnough(request, prepareWith, progress).prepared;
}

Record runOn(Call call, const Progress& progress)
{
    const std::shared_ptr<Prepared> prepared = prepare(call, progress);
    return run(call.request, *prepared, progress);
}

Answer answerOf(const Record& record)
{
    return {record.result, record.json(), record.warnings};
}

bool resultStaysOnGpu(const Call& call)
{
    const ProblemSettings& problem = call.request.problem;
    return gpuHolding(*call.a) == call.placement.gpu && problem.backend != BackendChoice::Cpu && !problem.reorder &&
           !problem.symmetric && gpuCanDrop(call.request.measuring.drop);
}

/// A record holds its result on the host. So the request only finds the cut and the report, and the product follows,
/// with the same bits as any that was measured.
Answer multiplyOnGpu(Call call, const Progress& progress)
{
    std::shared_ptr<Prepared> prepared = prepare(call, progress);
    requireNoUnderflow(*prepared->analysis(), progress);
    Request& request = call.request;
    if (request.cut && request.measuring.measure == Measure::None) {
        request.cut = Cut::threshold(prepared->thresholdFor(*request.cut, request.measuring, progress));
        request.study = "analyze";
    }
    const Record record = run(request, *prepared, progress);
    const std::shared_ptr<const Analysis> analysis = prepared->analysis();
    prepared.reset(); // With whatever it has loaded.

    return {nullptr, record.json(), record.warnings,
            productOnDevice(*analysis, record.cut.summary.threshold, request.measuring.drop, progress)};
}

Answer iterate(Call call, const Progress& progress)
{
    call.request.wanted.result = !resultStaysOnGpu(call);
    Record record = runOn(std::move(call), progress);
    Answer answer = answerOf(record);
    answer.onGpu = std::move(record.found<std::shared_ptr<IterationOutcome>>()->result.matrix);
    return answer;
}

SourcePtr sourceOf(const SparseGrid<std::int32_t>& workload, const Progress& progress)
{
    SparseGrid<double> counts(workload.cols(), {workload.starts().begin(), workload.starts().end()},
                              {workload.columns().begin(), workload.columns().end()},
                              {workload.values().begin(), workload.values().end()});
    return std::make_shared<const SparseSource>("the workload", std::move(counts), progress);
}

} // namespace

Answer analyze(const SourcePtr& a, const SourcePtr& b, const Options& options, const Progress& progress,
               Precision byDefault)
{
    Call call{productRequest("analyze", options, byDefault), a, b, placementIn(options)};
    call.request.wanted.cutMaps = CutMaps::Workload;
    const Record record = runOn(std::move(call), progress);
    return {sourceOf(record.cut.maps.workload, progress), record.json(), record.warnings};
}

Answer multiply(const SourcePtr& a, const SourcePtr& b, const Options& options, const Progress& progress,
                Precision byDefault)
{
    Call call{productRequest("multiply", options, byDefault), a, b, placementIn(options)};
    if (resultStaysOnGpu(call)) {
        return multiplyOnGpu(std::move(call), progress);
    }
    call.request.wanted.result = true;
    return answerOf(runOn(std::move(call), progress));
}

Answer inverseRoot(const SourcePtr& overlap, const Options& options, const Progress& progress)
{
    return iterate({iterationRequest("inverse-root", options), overlap, nullptr, placementIn(options)}, progress);
}

Answer density(const SourcePtr& fock, const SourcePtr& overlap, Index occupied, const Options& options,
               const Progress& progress)
{
    if (occupied < 0 || occupied > fock->rows()) {
        throw InputError(fmt::format("the occupied orbitals must number from 0 to {}, the rows of {}, not {}",
                                     fock->rows(), fock->name(), occupied));
    }
    Request request = iterationRequest("density", options);
    request.parameters["occupied"] = {static_cast<double>(occupied)};
    return iterate({std::move(request), fock, overlap, placementIn(options)}, progress);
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

} // namespace spamm::api
