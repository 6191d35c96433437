#include "ui/text/iteration_text.h"

#include "ui/text/number_text.h"

#include <cmath>

namespace spamm::ui {
namespace {

struct StepWords {
    const char* phase;
    const char* formula;
};

StepWords wordsFor(const Step& step)
{
    // The same squares serve both, but only a purification has an end to approach.
    const char* ofSquares = step.residual ? "purification" : "folds";
    switch (step.kind) {
    case StepKind::RootResidual: return {"root of S", "T ← (3I − Z·Y)/2"};
    case StepKind::Root: return {"root of S", "Y ← Y·T"};
    case StepKind::InverseRoot: return {"root of S", "Z ← T·Z"};
    case StepKind::OverlapTimesZ: return {"factor of S", "S·Z"};
    case StepKind::FactorResidual: return {"factor of S", "R ← I − Zᵀ·SZ"};
    case StepKind::Factor: return {"factor of S", "Z ← Z + Z·R/2"};
    case StepKind::FockTimesZ: return {"transformation", "F·Z"};
    case StepKind::Orthogonal: return {"transformation", "H ← Zᵀ·FZ"};
    case StepKind::Scout: return {"search for μ", "X ← X² or 2X − X²"};
    case StepKind::Square: return {ofSquares, "X ← X²"};
    case StepKind::Reflected: return {ofSquares, "X ← 2X − X²"};
    case StepKind::Chebyshev: return {"Fermi series", "T ← 2T·T′ − T″"};
    case StepKind::Series: return {"Fermi series", "X ← X + T·B"};
    case StepKind::Defect: return {"mending", "N ← X² − X"};
    case StepKind::Purity: return {"mending", "X ← X + U·N"};
    case StepKind::Commutator: return {"mending", "K ← H·X − X·H"};
    case StepKind::Rotation: return {"mending", "R ← U·K"};
    case StepKind::Distance: return {"mending", "A ← H·U"};
    case StepKind::Response: return {"mending", "Δ from A·Δ + Δ·A = R"};
    case StepKind::ProjectorTimesZ: return {"back", "X·Zᵀ"};
    case StepKind::Density: return {"back", "D ← Z·XZᵀ"};
    case StepKind::FockTimesDensity: return {"energy density", "F·D"};
    case StepKind::EnergyDensity: break;
    }
    return {"energy density", "W ← D·FD"};
}

QString resultName(const IterationSettings& settings)
{
    return settings.job == IterationSettings::Job::Density ? "Density matrix" : "Inverse root";
}

QString aimText(const Aim& aim)
{
    return aim.kind == Aim::Kind::Error ? numberText(aim.value) + " was promised"
                                        : "τ = " + numberText(aim.value) + " promises nothing";
}

QString fillingText(const IterationSettings& settings)
{
    const double count = settings.occupied.value_or(0.0);
    const QString amount =
        settings.potential
            ? "μ = " + exactText(*settings.potential)
            : (count == std::round(count) ? countText(std::llround(count)) : exactText(count)) + " occupied";
    return settings.temperature > 0.0 ? amount + ", kT = " + exactText(settings.temperature) : amount;
}

QString orbitalsText(const OrbitalFigures& orbitals, double temperature)
{
    QString text =
        QString("Band energy %1; trace %2").arg(numberText(orbitals.bandEnergy, 10), numberText(orbitals.trace, 10));
    if (orbitals.potential) {
        // Without a temperature it is only some energy in the gap.
        text += "; μ = " + numberText(*orbitals.potential, temperature > 0.0 ? 6 : 3);
    }
    if (temperature > 0.0) {
        text += "; entropy " + numberText(orbitals.entropy, 4);
    }
    if (!orbitals.homo || !orbitals.lumo) {
        return text + (orbitals.homo ? "; all orbitals are occupied." : ".");
    }
    return text + QString("; gap about %1, from %2 to %3.")
                      .arg(numberText(*orbitals.lumo - *orbitals.homo, 2), numberText(*orbitals.homo),
                           numberText(*orbitals.lumo));
}

QString workText(const IterationResults& run)
{
    Index products = 0;
    for (const Step& step : run.steps) {
        products += step.validProducts;
    }
    const Index attempts = run.steps.empty() ? 1 : run.steps.back().attempt;
    return QString("%1 steps%2 with %3 valid products")
        .arg(countText(std::ssize(run.steps)), attempts > 1 ? QString(" in %1 attempts,").arg(attempts) : "",
             countText(products));
}

} // namespace

QString formulaOf(const Step& step)
{
    return wordsFor(step).formula;
}

QString phaseOf(const Step& step)
{
    return wordsFor(step).phase;
}

QString stepTitle(const Step& step, Index number)
{
    return QString("Step %1: %2").arg(number).arg(formulaOf(step));
}

Summary summaryOf(const IterationResults& run)
{
    const QString name = resultName(run.settings);
    if (!run.settings.isComplete()) {
        return {name + ": the number of occupied orbitals is missing.", " ", " ", {}};
    }
    if (!run.finished && run.sweep) {
        return {name + ": the record compares several thresholds.", " ", " ", {}};
    }
    if (!run.finished) {
        const QString state = run.failure.isEmpty() ? ": not finished yet." : ": no result.";
        return {name + state, run.steps.empty() ? " " : workText(run) + " so far.", " ", {}};
    }
    const IterationOutcome& outcome = *run.finished->outcome;
    Summary summary{
        QString("%1 in %2, with an estimated relative error of %3; %4.")
            .arg(name, secondsText(outcome.seconds), numberText(outcome.errorEstimate, 2), aimText(run.settings.aim)),
        outcome.orbitals ? orbitalsText(*outcome.orbitals, run.settings.temperature) : QString(" "),
        QString("%1, in %2; the result stores %3 tiles; peak memory %4.")
            .arg(workText(run), toQString(nameOf(precisionOf(outcome))), countText(outcome.result.figures.storedTiles),
                 toQString(bytesAsText(static_cast<double>(outcome.peakBytes)))),
        {}};
    if (run.sweep) {
        for (const FailedPoint& failure : run.sweep->failures) {
            summary.warnings << sentence(toQString(failure.text()));
        }
        if (!run.sweep->denseSeconds) {
            summary.warnings
                << "The dense eigensolver fails, does not fit, or would take over a minute, so it was not timed.";
        } else if (isHandicapped(run.sweep->eigensolver)) {
            summary.warnings << sentence(toQString(handicapWarning(run.sweep->eigensolver)));
        }
    }
    return summary;
}

QString captionOf(const IterationResults& run)
{
    const ProblemSettings& problem = run.problem;
    QString matrices = resultName(run.settings) + " of " + sourceName(problem.a);
    if (run.settings.job == IterationSettings::Job::Density) {
        matrices += (problem.b ? " with " + sourceName(*problem.b) : "") + ", " + fillingText(run.settings);
    }
    return QString("%1%2\nn = %3, tile %4, %5%6; %7")
        .arg(matrices, problem.reorder ? ", reordered" : "", countText(run.matrices().a->rows()),
             QString::number(edgeOf(problem.tile)),
             run.finished ? toQString(nameOf(precisionOf(*run.finished->outcome))) + ", " : QString(),
             toQString(run.prepared->started().name), aimText(run.settings.aim));
}

} // namespace spamm::ui
