#include "compute/solvers/system.h"

#include "compute/matrix/product_report.h"
#include "compute/matrix/real_form.h"
#include "compute/solvers/dense/forecast.h"

#include <fmt/format.h>

#include <cmath>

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
    const bool isTraced = !steps.empty() && steps.back().error;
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

/// Near 1 in a normalised basis. In another, small entries of the result meet large ones of S and hold whole electrons,
/// so fewer may be left out.
double evennessOf(const IterationOutcome& outcome, const System& system)
{
    const double norm = outcome.result.figures.norm;
    const std::optional<Matrix> overlap = system.filling ? system.overlap : system.first;
    if (!overlap || norm == 0.0) {
        return 1.0;
    }
    const double whole =
        outcome.orbitals ? outcome.orbitals->trace : std::pow(static_cast<double>(overlap->rows()), 1.5) / norm;
    return std::clamp(3 * whole / (norm * overlap->resident()->figures().norm), 0.0, 1.0);
}

/// For the figures of a real form.
void countEachOrbitalOnce(IterationOutcome& outcome)
{
    if (std::optional<OrbitalFigures>& sums = outcome.orbitals) {
        sums->bandEnergy /= 2;
        sums->trace /= 2;
        sums->entropy /= 2;
    }
    if (outcome.eigensolver && outcome.eigensolver->breakEvenRows) {
        outcome.eigensolver->breakEvenRows = ceilDiv(*outcome.eigensolver->breakEvenRows, 2);
    }
}

NamedMatrix named(const Matrix& matrix)
{
    return {matrix.name(), {matrix.entries(), &matrix.resident()->tiles()}};
}

} // namespace

System checkedAndReal(const System& system, const Progress& progress)
{
    requireSquares(*system.first.entries(), *system.overlap.value_or(system.first).entries());
    if (system.filling) {
        validate(*system.filling, system.first.name(), system.first.rows());
    }
    if (!system.isComplex()) {
        return system;
    }
    System form{system.first.realForm(progress), std::nullopt, system.filling, system.wantsEnergyDensity, true};
    if (system.overlap) {
        form.overlap = system.overlap->realForm(progress);
    }
    if (form.filling) {
        form.filling->occupied *= 2;
    }
    return form;
}

System loaded(const System& given, const Settings& settings, const Progress& progress)
{
    System system = checkedAndReal(given, progress);
    const Matrix& other = system.overlap ? *system.overlap : system.first;
    const auto [first, second] = inWorkingOrder(system.first, other, settings, Work::Iteration, progress);
    const bool mayMix = settings.precision.value_or(Precision::Mixed) == Precision::Mixed;
    const auto load = [&](const Matrix& matrix) {
        return matrix.onDevice(settings.device, settings.tileFor(given.first),
                               mayMix ? Precision::Mixed : Precision::Fp64, progress);
    };
    system.first = load(first);
    if (system.overlap) {
        system.overlap = second.entries() == first.entries() ? system.first : load(second);
    }
    return system;
}

Orbitals orbitalsOf(const System& system)
{
    return {named(system.first), system.overlap ? std::optional(named(*system.overlap)) : std::nullopt,
            system.filling.value_or(Filling()), system.wantsEnergyDensity};
}

IterationOutcome iterate(const System& system, const Aim& aim, const StepWatcher& watcher, const Progress& progress)
{
    const Device& device = *system.first.resident()->device();
    if (!system.filling) {
        return inverseRoot(device, named(system.first), aim, watcher, progress);
    }
    const Orbitals orbitals = orbitalsOf(system);
    IterationOutcome outcome = densityMatrix(device, orbitals, aim, watcher, progress);
    addForecast(outcome, device, orbitals);
    return outcome;
}

Aim aimOf(const Settings& settings)
{
    const bool promises = settings.cut.kind == Cut::Kind::Error;
    const Aim aim{promises ? Aim::Kind::Error : Aim::Kind::Threshold, settings.cut.value, settings.precision};
    validate(aim);
    return aim;
}

Answer answerOf(IterationOutcome outcome, const System& given, const System& onDevice, const Aim& aim, Copies copies,
                const Progress& progress)
{
    const ResidentSource& first = *onDevice.first.resident();
    const Precision precision = precisionOf(outcome);
    const auto fitsFp32 = [](double norm) { return norm == 0.0 || (norm > 1e-30 && norm < 1e30); };
    const bool isWithinFp32 = fitsFp32(outcome.result.figures.norm) && fitsFp32(outcome.energyDensity.figures.norm);
    // The eigensolver computes in fp64 whatever the aim, but that alone need not double the result.
    const bool isNarrow = (outcome.steps.empty() ? aim.value >= 1e-6 : !isWide(precision)) && isWithinFp32 &&
                          !isWide(given.first.type()) && !(given.overlap && isWide(given.overlap->type()));
    if (isNarrow && outcome.result.matrix->layout().precision == Precision::Fp64) {
        outcome.errorEstimate += outcome.result.figures.norm > 0.0 ? unitRoundoff(Precision::Fp32) : 0.0;
    }
    const double error = outcome.errorEstimate;
    const double evenness = evennessOf(outcome, onDevice);
    const auto matrixOf = [&](const std::string& name, DeviceResult& result) {
        const ResultFigures figures = result.figures;
        const Precision format = formatOf(result, outcome);
        Matrix matrix(std::make_shared<const ResidentSource>(name, first.device(),
                                                             DeviceResult{std::move(result.matrix), figures}, format),
                      isNarrow ? Precision::Fp32 : Precision::Fp64, onDevice.first.order());
        if (given.first.isKept() && !onDevice.isRealForm) {
            return matrix.kept(first.device(), first.tiles().layout().tile, progress);
        }
        if (copies == Copies::Sparse && aim.kind == Aim::Kind::Error) {
            // The estimate is a bound, and may be far above the error. So a limit keeps that from growing up to the
            // aim.
            const double spare = std::min(aim.value - error, std::min(aim.value, 0.01) / 3);
            const double leastNorm = figures.norm / (1.0 + error);
            const double leftOut = matrix.leaveOutUpTo(0.999 * spare * leastNorm * evenness);
            outcome.errorEstimate =
                std::max(outcome.errorEstimate, error + (leftOut > 0.0 ? leftOut / leastNorm : 0.0));
        }
        return onDevice.isRealForm ? matrix.ofRealForm() : matrix;
    };
    Answer answer{matrixOf("the result", outcome.result)};
    if (given.wantsEnergyDensity) {
        answer.energyDensity = matrixOf("the energy density", outcome.energyDensity);
    }
    if (onDevice.isRealForm) {
        countEachOrbitalOnce(outcome);
    }
    reportSystem(onDevice, answer.report);
    answer.report.add({orderField(onDevice.first.order() != nullptr)});
    reportOutcome(outcome, aim, answer.report);
    return answer;
}

Answer inverseRootOf(const Matrix& overlap, const Settings& settings, Copies copies, const Progress& progress)
{
    const Aim aim = aimOf(settings);
    const OneThreadIfSmall threads(overlap.rows() * overlap.cols());
    const System onDevice = loaded({overlap}, settings, progress);
    const auto solve = [&] {
        return answerOf(iterate(onDevice, aim, {}, progress), {overlap}, onDevice, aim, copies, progress);
    };
    return onDevice.isRealForm ? explainingRealForm(solve) : solve();
}

void reportSystem(const System& system, Report& report)
{
    const Matrix& first = system.first;
    const Device& device = *first.resident()->device();
    report.add({system.filling ? Field{"fock", "F", first.name()} : Field{"overlap", "S", first.name()}});
    if (system.overlap) {
        report.add({{"overlap", "S", system.overlap->name()}});
    }
    const int copies = system.isRealForm ? 2 : 1;
    report.add({{"n", "rows (n)", first.rows() / copies},
                {"tile", "tile", edgeOf(first.resident()->tiles().layout().tile)},
                {"backend", "back end", std::string(nameOf(device.kind()))},
                {"device", "device", device.name()}});
    if (system.filling) {
        const auto [ofAllCopies, temperature, potential] = *system.filling;
        const double occupied = ofAllCopies / copies;
        const Value count = occupied == std::round(occupied) ? Value(static_cast<Index>(occupied)) : Value(occupied);
        report.add({{"occupied", potential ? "" : "occupied orbitals", potential ? Value() : count},
                    {"temperature", temperature > 0.0 ? "temperature (kT)" : "", temperature}});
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
                    {"lumo", "LUMO (estimate)", orbitals->lumo},
                    {"chemical_potential", "chemical potential", orbitals->potential},
                    {"entropy", orbitals->entropy > 0.0 ? "entropy" : "", orbitals->entropy}});
    }
    report.add({{"precision", "precision", std::string(nameOf(precisionOf(outcome)))},
                {"error_estimate", "error, relative (estimate)", outcome.errorEstimate},
                {"stored_tiles", "stored tiles of result", outcome.result.figures.storedTiles},
                {"seconds", "time", outcome.seconds, Unit::Seconds},
                {"peak_bytes", "peak memory", outcome.peakBytes, Unit::Bytes}});
    if (outcome.eigensolver) {
        report.add(fieldsOf(*outcome.eigensolver));
    }
    report.tables.push_back(tableOf(outcome.steps));
}

} // namespace engine
} // namespace spamm
