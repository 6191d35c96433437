#include "compute/lab/commands/shared.h"
#include "compute/lab/studies/thresholds/threshold_sweep.h"
#include "compute/matrix/measuring/reference.h"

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

void checkAim(const Request& request)
{
    for (const Aim& aim : aimsOf(request)) {
        validate(aim);
    }
    if (request.wanted.result && request.parameters.contains("thresholds")) {
        throw InputError("--thresholds keeps no result to write; give --error or --threshold");
    }
}

void checkDensity(const Request& request)
{
    if (!request.parameters.contains("occupied")) {
        throw InputError("give the number of occupied orbitals, with --occupied N");
    }
    checkAim(request);
}

Table tableOf(std::span<const Step> steps)
{
    const bool repeats = !steps.empty() && steps.back().attempt > 1;
    const bool isTraced = !steps.empty() && steps.front().error;
    Table table("steps", {{"step", "step"},
                          {"attempt", repeats ? "attempt" : ""},
                          {"kind", "kind"},
                          {"precision"},
                          {"upper_triangle"},
                          {"threshold", "threshold"},
                          {"drop"},
                          {"valid_products", "valid products"},
                          {"stored_tiles", "stored tiles"},
                          {"residual", "residual"},
                          {"error_estimate", isTraced ? "error (estimate)" : ""},
                          {"seconds", "time", Unit::Seconds}});
    Index number = 0;
    for (const Step& step : steps) {
        table.add({++number, step.attempt, std::string(nameOf(step.kind)), std::string(nameOf(step.precision)),
                   step.upperTriangle, step.threshold, step.drop, step.validProducts, step.storedTiles, step.residual,
                   step.error, step.seconds});
    }
    return table;
}

void addOutcome(IterationOutcome outcome, Record& record, const Progress& progress)
{
    if (const std::optional<OrbitalFigures>& orbitals = outcome.orbitals) {
        record.add({{"band_energy", "band energy", orbitals->bandEnergy, Unit::Precise},
                    {"trace", "trace of D·S", orbitals->trace, Unit::Precise},
                    {"homo", "HOMO (estimate)", orbitals->homo},
                    {"lumo", "LUMO (estimate)", orbitals->lumo}});
    }
    record.add({{"precision", "precision", std::string(nameOf(precisionOf(outcome)))},
                {"error_estimate", "error, relative (estimate)", outcome.errorEstimate},
                {"stored_tiles", "stored tiles of result", outcome.result.figures.storedTiles},
                {"seconds", "time", outcome.seconds, Unit::Seconds},
                {"peak_bytes", "peak memory", outcome.peakBytes, Unit::Bytes}});
    record.csv = record.tables.emplace_back(tableOf(outcome.steps));
    for (const Step& step : outcome.steps) {
        if (step.factors.a) {
            record.stepFactors.push_back(step.factors);
        }
    }
    if (record.request.wanted.result) {
        const SourcePtr result = std::move(*outcome.result.matrix).intoSource(progress);
        outcome.result.matrix.reset();
        record.result = record.reordering ? record.reordering->inGivenOrder(result) : result;
    }
    record.findings = std::make_shared<IterationOutcome>(std::move(outcome));
}

void addSweep(const ThresholdSweep& sweep, Record& record)
{
    Table table("points", {{"threshold", "threshold"},
                           {"precision", "precision"},
                           {"error_estimate", "relative error (estimate)"},
                           {"seconds", "time", Unit::Seconds},
                           {"steps", "steps"},
                           {"valid_products", "valid products"},
                           {"stored_tiles", "stored tiles"}});
    for (const ThresholdPoint& point : sweep.points) {
        table.add({point.threshold, std::string(nameOf(point.precision)), point.errorEstimate, point.seconds,
                   point.steps, point.validProducts, point.storedTiles});
    }
    record.add({{"dense_library", "dense eigensolver", sweep.eigensolver},
                {"dense_seconds", "its time", sweep.denseSeconds, Unit::Seconds}});
    if (!sweep.denseSeconds) {
        record.notes.emplace_back(
            "the dense eigensolver fails, does not fit, or would take over a minute, so it was not timed");
    } else if (isHandicapped(sweep.eigensolver)) {
        record.warnings.push_back(handicapWarning(sweep.eigensolver));
    }
    record.csv = record.tables.emplace_back(std::move(table));
    if (!sweep.failures.empty()) {
        Table& failed = record.tables.emplace_back(
            "failed_points", std::vector<Column>{{"threshold", "threshold with no result"}, {"cause"}});
        for (const FailedPoint& failure : sweep.failures) {
            failed.add({failure.threshold, failure.cause});
            record.warnings.push_back(failure.text());
        }
    }
    record.findings = sweep;
}

LoadedOperands loadSystem(const Analysis& analysis, const Request& request, const Progress& progress)
{
    const Problem& problem = analysis.problem();
    const Device& device = analysis.device();
    const auto load = [&](const MatrixSource& source, const NormMap& map) -> std::shared_ptr<const DeviceMatrix> {
        const bool mayMix = request.stepPrecision.value_or(Precision::Mixed) == Precision::Mixed;
        return device.load(source, map, problem.tile, mayMix ? Precision::Mixed : Precision::Fp64, progress);
    };
    const auto first = load(*problem.a, *analysis.maps().a);
    return {first, problem.b == problem.a ? first : load(*problem.b, *analysis.maps().b)};
}

void iterate(Prepared& prepared, Record& record, const Progress& progress)
{
    const Request& request = record.request;
    const Analysis& analysis = *prepared.analysis();
    const Problem& problem = analysis.problem();
    const Device& device = analysis.device();
    const LoadedOperands loaded = loadSystem(analysis, request, progress);
    const Orbitals orbitals{{problem.a->name(), loaded.a},
                            request.problem.b ? std::optional(NamedMatrix{problem.b->name(), loaded.b}) : std::nullopt,
                            request.count("occupied", 0)};
    // The maps of all steps of a larger system would take gigabytes.
    constexpr Index mostRowsWithMaps = 32768;
    const StepWatcher watcher{request.wanted.stepMaps ||
                                  (request.wanted.forRecord && !request.parameters.contains("thresholds") &&
                                   problem.a->rows() <= mostRowsWithMaps),
                              hearer<Step>(record)};
    const bool isDensity = request.parameters.contains("occupied");
    const Iterate once = [&](const Aim& aim, const Progress& own) {
        return isDensity ? densityMatrix(device, orbitals, aim, watcher, own)
                         : inverseRoot(device, orbitals.fock, aim, watcher, own);
    };
    if (isDensity) {
        record.add({{"occupied", "occupied orbitals", orbitals.occupied}});
    }
    const std::vector<Aim> aims = aimsOf(request);
    if (request.parameters.contains("thresholds")) {
        addSweep(sweepThresholds(device, once, aims, *loaded.a, orbitals.overlap ? loaded.b.get() : nullptr, progress),
                 record);
        return;
    }
    const Aim& aim = aims.front();
    record.add({aim.kind == Aim::Kind::Error ? Field{"error_aim", "promised relative error", aim.value}
                                             : Field{"threshold", "threshold", aim.value}});
    addOutcome(once(aim, progress), record, progress);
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
            .parameters = aimParameters(),
            .resultHelp = "Write the root: as .npz or .mtx, which stay sparse, or as .npy or .csv",
            .csvHelp = csvHelp,
            .check = checkAim,
            .run = iterate};
}

StudyDefinition densityStudy()
{
    std::vector<Parameter> parameters = aimParameters();
    parameters.insert(parameters.begin(), {"occupied", "N", "The number of occupied orbitals, each counted once",
                                           [](std::span<const double> numbers) { soleCount(numbers, 0); }});
    return {.name = "density",
            .summary = "Compute the density matrix of a Fock matrix without diagonalising, to a promised error",
            .details =
                "The result D has D*S*D = D and trace(D*S) = N, with no factor 2 for spin. Example:\n"
                "  spamm density water:cells=2 --overlap water:cells=2,matrix=overlap --occupied 1024 --error 1e-5",
            .reach = Reach::Iteration,
            .inputs = Inputs::FockAndOverlap,
            .parameters = std::move(parameters),
            .resultHelp = "Write the density matrix: as .npz or .mtx, which stay sparse, or as .npy or .csv",
            .csvHelp = csvHelp,
            .check = checkDensity,
            .run = iterate};
}

} // namespace spamm
