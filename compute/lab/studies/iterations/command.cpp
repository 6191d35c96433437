#include "compute/lab/studies/iterations/method_advice.h"
#include "compute/lab/studies/iterations/threshold_sweep.h"
#include "compute/lab/studies/shared.h"
#include "compute/solvers/solver.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace spamm {
namespace {

void checkOne(std::span<const double> numbers)
{
    if (numbers.size() != 1) {
        throw InputError(fmt::format("expected one number, but found {}", fmt::join(numbers, ",")));
    }
}

void checkThresholds(std::span<const double> thresholds)
{
    for (const double threshold : thresholds) {
        validate(Aim{Aim::Kind::Threshold, threshold});
    }
}

std::vector<Parameter> aimParameters()
{
    return {
        {"error", "R", "Promise a relative error of at most R, in the Frobenius norm", checkOne},
        {"threshold", "TAU", "Or use TAU in every product, and promise nothing", checkOne},
        {"thresholds", "TAU,TAU,...", "Or run once with each, and time the dense eigensolver too", checkThresholds}};
}

std::vector<Aim> aimsOf(const Request& request)
{
    std::vector<Aim> aims;
    int kinds = 0;
    for (const Parameter& parameter : aimParameters()) {
        kinds += request.parameters.contains(parameter.name) ? 1 : 0;
        for (const double value : request.numbers(parameter.name)) {
            aims.push_back(
                {parameter.name == "error" ? Aim::Kind::Error : Aim::Kind::Threshold, value, request.stepPrecision});
        }
    }
    if (kinds != 1) {
        throw InputError("give one of --error R, --threshold TAU and --thresholds TAU,TAU,...");
    }
    return aims;
}

/// None for the inverse root.
std::optional<Filling> fillingOf(const Request& request)
{
    if (request.study != "density") {
        return std::nullopt;
    }
    const std::vector<double> potential = request.numbers("chemical-potential");
    return Filling{request.numbers("occupied", {0.0}).front(), request.numbers("temperature", {0.0}).front(),
                   potential.empty() ? std::nullopt : std::optional(potential.front())};
}

void checkAim(const Request& request)
{
    for (const Aim& aim : aimsOf(request)) {
        validate(aim);
    }
    const bool writes = request.wanted.result || request.wanted.energyDensity;
    if (request.problem.pattern && !writes) {
        throw InputError("--pattern says which entries to write, so it needs --output");
    }
    if (writes && request.parameters.contains("thresholds")) {
        throw InputError("--thresholds keeps no result to write; give --error or --threshold");
    }
}

void checkDensity(const Request& request)
{
    if (request.parameters.contains("occupied") == request.parameters.contains("chemical-potential")) {
        throw InputError("give the number of occupied orbitals, with --occupied N, or else --chemical-potential MU");
    }
    validate(fillingOf(request).value_or(Filling()), "F", std::numeric_limits<Index>::max());
    if (request.method == Method::Dense && (request.wanted.forRecord || !request.parameters.contains("error"))) {
        throw InputError("the dense method takes --error, and has no steps for --record");
    }
    checkAim(request);
}

void addSweep(const ThresholdSweep& sweep, Record& record)
{
    report(sweep, record);
    if (!sweep.denseSeconds) {
        record.notes.emplace_back(
            "the dense eigensolver fails, does not fit, or would take over a minute, so it was not timed");
    } else if (isHandicapped(sweep.eigensolver)) {
        record.warnings.push_back(handicapWarning(sweep.eigensolver));
    }
    std::ranges::transform(sweep.failures, std::back_inserter(record.warnings), &FailedPoint::text);
}

engine::System systemOf(const Request& request, const SourcePtr& first, const SourcePtr& overlap)
{
    return {engine::Matrix(first), request.problem.b ? std::optional(engine::Matrix(overlap)) : std::nullopt,
            fillingOf(request), request.wanted.energyDensity};
}

engine::Settings settingsOf(const Request& request, const DevicePtr& device)
{
    const Aim aim = aimsOf(request).front();
    return {device, aim.kind == Aim::Kind::Error ? Cut::error(aim.value) : Cut::threshold(aim.value),
            request.problem.tile, aim.precision, false};
}

void iterate(Prepared& prepared, Record& record, const Progress& progress)
{
    const Request& request = record.request;
    const Analysis& analysis = *prepared.analysis();
    const Problem& problem = analysis.problem();
    const engine::System system =
        engine::loaded(systemOf(request, problem.a, problem.b), settingsOf(request, analysis.sharedDevice()), progress);
    engine::reportSystem(system, record);
    if (record.reordering) {
        record.add({orderField(record.reordering->changesOrder())});
    }

    // The maps of all steps of a larger system would take gigabytes.
    constexpr Index mostRowsWithMaps = 32768;
    const bool sweeps = request.parameters.contains("thresholds");
    const StepWatcher watcher{request.wanted.stepMaps ||
                                  (request.wanted.forRecord && !sweeps && problem.a->rows() <= mostRowsWithMaps),
                              hearer<Step>(record)};
    const Iterate once = [&](const Aim& aim, const Progress& own) {
        return engine::iterate(system, aim, watcher, own);
    };
    const std::vector<Aim> aims = aimsOf(request);
    if (sweeps) {
        const DeviceMatrix* metric = system.overlap ? &system.overlap->resident()->tiles() : nullptr;
        addSweep(sweepThresholds(analysis.device(), once, aims, system.first.resident()->tiles(), metric, progress),
                 record);
        return;
    }

    IterationOutcome outcome = once(aims.front(), progress);
    engine::reportOutcome(outcome, aims.front(), record);
    if (system.filling) {
        record.add(methodFields(Method::Spamm, "the settings ask for it"));
    }
    record.csv = record.tables.back();
    for (const Step& step : outcome.steps) {
        if (step.factors.a) {
            record.stepFactors.push_back(step.factors);
        }
    }
    const auto onHost = [&](DeviceResult& result) {
        const Precision format = formatOf(result, outcome);
        const auto entries = std::make_shared<const ResidentSource>("the result", analysis.sharedDevice(),
                                                                    DeviceResult{std::move(result.matrix), {}}, format);
        const auto order =
            record.reordering ? std::make_shared<const engine::Order>(record.reordering->permutation) : nullptr;
        return engine::Matrix(entries, Precision::Fp64, order).onHost(prepared.operands().pattern, progress).entries();
    };
    record.result = request.wanted.result ? onHost(outcome.result) : nullptr;
    record.energyDensity = request.wanted.energyDensity ? onHost(outcome.energyDensity) : nullptr;
    record.findings = std::make_shared<IterationOutcome>(std::move(outcome));
}

void solve(const DevicePtr& device, const Operands& operands, Record& record, const Progress& progress)
{
    const Request& request = record.request;
    const engine::System system = systemOf(request, operands.a.source, operands.b.source);
    engine::Settings settings = settingsOf(request, device);
    settings.reorder = request.reorderIfGiven();
    const bool isThinned = request.wanted.sparseResult && !operands.pattern;
    const auto copies = isThinned ? engine::Copies::Sparse : engine::Copies::Whole;
    if (!request.namesTile) {
        settings.tile.reset();
    }
    engine::Answer answer =
        system.filling ? engine::Solver(system.overlap, settings, request.method)
                             .density(system.first, *system.filling, system.wantsEnergyDensity, copies, progress)
                       : engine::inverseRootOf(system.first, settings, copies, progress);
    static_cast<Report&>(record) = std::move(answer.report);
    record.csv = record.tables.back();
    if (const engine::OrderPtr& order = answer.matrix.order(); !answer.matrix.isComplex()) {
        record.reordering =
            std::make_shared<const Reordering>(order ? order->permutation : identityPermutation(answer.matrix.rows()));
    }
    if (request.wanted.result) {
        record.result = answer.matrix.onHost(operands.pattern, progress).entries();
    }
    if (answer.energyDensity) {
        record.energyDensity = answer.energyDensity->onHost(operands.pattern, progress).entries();
    }
}

constexpr const char* csvHelp = "Write the steps, or the points of --thresholds, as CSV";

} // namespace

/// Both find a shared_ptr to an IterationOutcome, which keeps its matrix unless the record has it; or for several
/// thresholds a ThresholdSweep. Their listener hears each Step.
StudyDefinition inverseRootStudy()
{
    return {.name = "inverse-root",
            .summary = "Compute the inverse square root of a positive definite matrix, to a promised error",
            .details = "Example: spamm inverse-root water:cells=2,matrix=overlap --error 1e-6",
            .reach = Reach::Iteration,
            .inputs = Inputs::Overlap,
            .reordersByItself = true,
            .parameters = aimParameters(),
            .resultHelp = "Write the root: as .npz or .mtx, which stay sparse, or as .npy or .csv",
            .csvHelp = csvHelp,
            .check = checkAim,
            .run = iterate,
            .runWithoutMaps = solve,
            .runComplex = solve};
}

std::vector<Parameter> fillingParameters()
{
    return {{"occupied", "N", "The number of occupied orbitals, each counted once. With a temperature, any fraction",
             checkOne},
            {"chemical-potential", "MU", "Or occupy the orbitals up to this energy", checkOne},
            {"temperature", "KT", "Occupy them by the Fermi function at this kT, in the units of F (default: 0)",
             checkOne}};
}

StudyDefinition densityStudy()
{
    std::vector<Parameter> parameters = fillingParameters();
    std::ranges::copy(aimParameters(), std::back_inserter(parameters));
    return {.name = "density",
            .summary = "Compute the density matrix of a Fock matrix, to a promised error",
            .details =
                "The result D has trace(D*S) = N, with no factor 2 for spin. Example:\n"
                "  spamm density water:cells=2 --overlap water:cells=2,matrix=overlap --occupied 1024 --error 1e-5",
            .reach = Reach::Iteration,
            .inputs = Inputs::FockAndOverlap,
            .reordersByItself = true,
            .parameters = std::move(parameters),
            .resultHelp = "Write the density matrix: as .npz or .mtx, which stay sparse, or as .npy or .csv",
            .csvHelp = csvHelp,
            .check = checkDensity,
            .run = iterate,
            .runWithoutMaps = solve,
            .runComplex = solve};
}

} // namespace spamm
