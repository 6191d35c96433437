#include "compute/solvers/system.h"

#include "compute/matrix/product_report.h"

#include <fmt/format.h>

namespace spamm {

void requireSquares(const MatrixSource& first, const MatrixSource& overlap)
{
    for (const MatrixSource* source : {&first, &overlap}) {
        if (source->rows() != source->cols()) {
            throw InputError(fmt::format("{} is {}×{}, so it is not square, let alone symmetric", source->name(),
                                         source->rows(), source->cols()));
        }
    }
    if (first.rows() != overlap.rows()) {
        throw InputError(fmt::format("{} has {} rows, but the overlap {} has {}", first.name(), first.rows(),
                                     overlap.name(), overlap.rows()));
    }
}

namespace engine {
namespace {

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

NamedMatrix named(const Matrix& matrix)
{
    return {matrix.name(), {matrix.entries(), &matrix.resident()->tiles()}};
}

} // namespace

System loaded(const System& system, const Settings& settings, const Progress& progress)
{
    const Matrix& other = system.overlap ? *system.overlap : system.first;
    requireSquares(*system.first.entries(), *other.entries());
    if (system.occupied) {
        validateOccupied(*system.occupied, system.first.name(), system.first.rows());
    }
    const auto [first, second] = inWorkingOrder(system.first, other, settings, Work::Iteration, progress);
    const bool mayMix = settings.precision.value_or(Precision::Mixed) == Precision::Mixed;
    const auto load = [&](const Matrix& matrix) {
        return matrix.onDevice(settings.device, settings.tileFor(system.first),
                               mayMix ? Precision::Mixed : Precision::Fp64, progress);
    };
    System result{load(first), std::nullopt, system.occupied};
    if (system.overlap) {
        result.overlap = second.entries() == first.entries() ? result.first : load(second);
    }
    return result;
}

IterationOutcome iterate(const System& system, const Aim& aim, const StepWatcher& watcher, const Progress& progress)
{
    const Device& device = *system.first.resident()->device();
    if (!system.occupied) {
        return inverseRoot(device, named(system.first), aim, watcher, progress);
    }
    const std::optional<NamedMatrix> overlap = system.overlap ? std::optional(named(*system.overlap)) : std::nullopt;
    return densityMatrix(device, {named(system.first), overlap, *system.occupied}, aim, watcher, progress);
}

Answer solve(const System& system, const Settings& settings, Copies copies, const Progress& progress)
{
    const bool promises = settings.cut.kind == Cut::Kind::Error;
    const Aim aim{promises ? Aim::Kind::Error : Aim::Kind::Threshold, settings.cut.value, settings.precision};
    validate(aim);
    const OneThreadIfSmall threads(system.first.rows() * system.first.cols());
    const System onDevice = loaded(system, settings, progress);
    IterationOutcome outcome = iterate(onDevice, aim, {}, progress);

    const Precision precision = precisionOf(outcome);
    const bool isNarrow =
        !isWide(precision) && !isWide(system.first.type()) && !(system.overlap && isWide(system.overlap->type()));
    const ResultFigures figures = outcome.result.figures;
    const auto entries = std::make_shared<const ResidentSource>(
        "the result", settings.device, DeviceResult{std::move(outcome.result.matrix), figures}, precision);
    Answer answer{Matrix(entries, isNarrow ? Precision::Fp32 : Precision::Fp64, onDevice.first.order())};
    if (system.first.isKept()) {
        answer.matrix = answer.matrix.kept(settings.device, settings.tileFor(system.first), progress);
    } else if (copies == Copies::Sparse && promises) {
        // The estimate is a bound, and may be far above the error. So a limit keeps that from growing up to the aim.
        const double spare = std::min(aim.value - outcome.errorEstimate, std::min(aim.value, 0.01) / 3);
        const double leastNorm = figures.norm / (1.0 + outcome.errorEstimate);
        const double leftOut = answer.matrix.leaveOutUpTo(0.999 * spare * leastNorm);
        outcome.errorEstimate += leftOut > 0.0 ? leftOut / leastNorm : 0.0;
    }
    reportSystem(onDevice, answer.report);
    answer.report.add({orderField(onDevice.first.order() != nullptr)});
    reportOutcome(outcome, aim, answer.report);
    return answer;
}

void reportSystem(const System& system, Report& report)
{
    const Matrix& first = system.first;
    const Device& device = *first.resident()->device();
    report.add({system.occupied ? Field{"fock", "F", first.name()} : Field{"overlap", "S", first.name()}});
    if (system.overlap) {
        report.add({{"overlap", "S", system.overlap->name()}});
    }
    report.add({{"n", "rows (n)", first.rows()},
                {"tile", "tile", edgeOf(first.resident()->tiles().layout().tile)},
                {"backend", "back end", std::string(nameOf(device.kind()))},
                {"device", "device", device.name()}});
    if (system.occupied) {
        report.add({{"occupied", "occupied orbitals", *system.occupied}});
    }
}

void reportOutcome(const IterationOutcome& outcome, const Aim& aim, Report& report)
{
    report.add({aim.kind == Aim::Kind::Error ? Field{"error_aim", "promised relative error", aim.value}
                                             : Field{"threshold", "threshold", aim.value}});
    if (const std::optional<OrbitalFigures>& orbitals = outcome.orbitals) {
        report.add({{"band_energy", "band energy", orbitals->bandEnergy, Unit::Precise},
                    {"trace", "trace of D·S", orbitals->trace, Unit::Precise},
                    {"homo", "HOMO (estimate)", orbitals->homo},
                    {"lumo", "LUMO (estimate)", orbitals->lumo}});
    }
    report.add({{"precision", "precision", std::string(nameOf(precisionOf(outcome)))},
                {"error_estimate", "error, relative (estimate)", outcome.errorEstimate},
                {"stored_tiles", "stored tiles of result", outcome.result.figures.storedTiles},
                {"seconds", "time", outcome.seconds, Unit::Seconds},
                {"peak_bytes", "peak memory", outcome.peakBytes, Unit::Bytes}});
    report.tables.push_back(tableOf(outcome.steps));
}

} // namespace engine
} // namespace spamm
