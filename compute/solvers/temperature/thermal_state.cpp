#include "compute/solvers/temperature/thermal_state.h"

#include "compute/solvers/check/thermal_check.h"
#include "compute/solvers/ground_state/ground_state.h"
#include "compute/solvers/temperature/fermi_plan.h"
#include "compute/solvers/temperature/matrix_series.h"
#include "compute/solvers/temperature/occupation.h"
#include "compute/solvers/temperature/scout.h"

#include <fmt/format.h>

namespace spamm {
namespace {

/// Until an attempt has seen the spectrum: kT over its width.
constexpr double likelyResolution = 0.1;

/// Each attempt returns none where another is to follow, and throws InputError where none can succeed.
class ThermalState {
public:
    ThermalState(const DensityJob& job, const Filling& filling, bool wantsEnergyDensity)
        : m_job(job),
          m_stepper(job.stepper),
          m_budget(job.stepper.budget()),
          m_filling(filling),
          m_wantsEnergyDensity(wantsEnergyDensity),
          m_potential(job.lesson.potential)
    {
        if (m_potential && job.lesson.strictness) {
            m_budget.adopt(*job.lesson.strictness);
            m_resolution = job.lesson.gapShare.value_or(m_resolution);
        } else {
            m_budget.expectMagnification(2.0);
        }
    }

    std::optional<FoundDensity> attempt()
    {
        if (const std::optional<GapEdges> gap = m_potential ? std::nullopt : std::exchange(m_job.lesson.gap, {});
            gap && !m_filling.potential && isFrozen(*gap)) {
            m_job.lesson.gap = gap;
            return frozen(std::llround(m_filling.occupied));
        }
        const double planned = m_resolution;
        if (!m_job.basis.startAttempt(m_stepper, planned)) {
            return std::nullopt;
        }
        Levels levels(m_job.basis.orthogonal(m_stepper, m_job.fock, m_potential, planned), m_stepper.probes(),
                      m_filling.temperature);
        if (const std::optional<Index> occupied = noneOrAllOf(levels)) {
            levels.h = {};
            FoundDensity found = *occupied == 0 ? emptyState(m_job) : groundState(m_job, *occupied);
            found.figures.potential = m_filling.potential;
            return found;
        }
        if (!m_potential) {
            const FermiLevel level = scout(m_stepper, levels, m_filling, m_hasMissedPotential ? 1e-12 : 0.03);
            m_potential = m_filling.potential.value_or(level.potential);
            if (m_filling.temperature == 0.0 || (level.gap && isFrozen(*level.gap) && !m_hasThawed)) {
                m_job.lesson = {.gap = level.gap};
                levels.h = {};
                return frozen(level.occupied);
            }
        }
        m_resolution = std::min(1.0, 30 * m_filling.temperature / levels.width());
        if (!m_budget.keepsPrecisionFor(m_job.basis.growth() / m_resolution) ||
            (m_budget.promises() && m_job.basis.overlap() && 4 * m_resolution < planned)) {
            return std::nullopt;
        }
        return expanded(levels, m_filling.potential.value_or(*m_potential));
    }

private:
    /// At zero temperature: the occupied orbitals, if the potential lies clearly outside the spectrum.
    std::optional<Index> noneOrAllOf(const Levels& levels) const
    {
        const double potential = m_filling.potential.value_or(0.0);
        const double doubt = levels.width() / m_budget.weightFor(1.0) + 1e-6 * std::abs(potential);
        if (m_filling.temperature > 0.0 ||
            (levels.lowest - doubt <= potential && potential <= levels.highest + doubt)) {
            return std::nullopt;
        }
        return potential < levels.lowest ? 0 : m_stepper.size();
    }

    /// A bound on the occupations that the temperature moves, all together, if no level lies within the gap.
    double thawed(const GapEdges& gap) const
    {
        const double clearance = m_filling.potential
                                     ? std::min(*m_filling.potential - gap.homo, gap.lumo - *m_filling.potential)
                                     : gap.width() / 2;
        return clearance > 0.0
                   ? 2 * static_cast<double>(m_stepper.size()) * std::exp(-clearance / m_filling.temperature)
                   : INFINITY;
    }

    /// With room for an overlap to magnify them, and for the energies of the empty orbitals in W.
    bool isFrozen(const GapEdges& gap) const { return thawed(gap) * m_job.basis.growth() <= 1e-4 * m_budget.goal(); }

    std::optional<FoundDensity> frozen(Index occupied)
    {
        const bool isWhole = m_filling.potential || m_filling.occupied == static_cast<double>(occupied);
        m_job.lesson.potential.reset();
        std::optional<FoundDensity> found;
        if (isWhole && occupied > 0) {
            try {
                found = groundState(m_job, occupied);
            } catch (const InputError&) {
                // The errors of the search can open a gap that is not there.
                if (m_filling.temperature == 0.0) {
                    throw;
                }
            }
        }
        const std::optional<GapEdges> clearance = found ? found->clearance : std::nullopt;
        if (m_filling.temperature == 0.0) {
            requireWithinGap(clearance);
        }
        if (!found || !clearance || !isFrozen(*clearance)) {
            m_hasThawed = true;
            m_job.lesson = {};
            return std::nullopt;
        }
        found->figures.potential = m_filling.potential ? m_filling.potential : found->figures.potential;
        return found;
    }

    /// At zero temperature, for a given potential.
    void requireWithinGap(const std::optional<GapEdges>& gap) const
    {
        const double potential = m_filling.potential.value_or(0.0);
        if (!gap || potential <= gap->homo || potential >= gap->lumo) {
            throw InputError(
                fmt::format("the chemical potential {:g} is not clearly within a gap of {}; give the number "
                            "of occupied orbitals, or a temperature",
                            potential, m_job.fock.name));
        }
    }

    std::optional<FoundDensity> expanded(Levels& levels, double guess)
    {
        const double kT = m_filling.temperature;
        const auto rows = static_cast<double>(m_stepper.size());
        const double doubt = m_filling.potential ? 0.0 : 4.0;
        // The error is relative to D, which is small if few orbitals are occupied.
        const double likelyCount = m_filling.potential ? m_count.value_or(rows / 4) : m_filling.occupied;
        const double weight = std::sqrt(std::min(likelyCount, likelyCount * likelyCount) / rows);
        const double tolerance = std::max(weight / m_budget.weightFor(1.0) / 10, 1e-15);
        foreseeCheck(levels, tolerance);
        const FermiPlan plan(levels.placeOf(guess), kT / levels.width(), doubt, std::min(tolerance, 1e-4));

        DeviceResult x;
        OrbitalFigures figures;
        {
            const MatrixSeries series(m_stepper, folded(levels, plan, weight), plan.degree(),
                                      FermiPlan::strideFor(plan.degree()), weight);
            const auto excess = [&](double shift) {
                return series.traceOf(plan.seriesOf(fermi, shift)) - m_filling.occupied;
            };
            const double shift = m_filling.potential ? 0.0 : zeroOf(excess, -doubt, doubt);
            figures.potential = m_potential = guess + shift * kT;
            if (!m_filling.potential && !(std::abs(excess(shift)) <= tolerance * std::sqrt(rows))) {
                lookFurther(guess + zeroOf(excess, -3 * doubt, 3 * doubt) * kT, std::abs(excess(shift)) / rows);
                return std::nullopt;
            }
            figures.entropy = std::max(series.traceOf(plan.seriesOf(entropyOfLevel, shift)), 0.0);
            x = series.sumOf(plan.seriesOf(fermi, shift));
        }
        m_count = std::clamp(x.figures.trace, 1e-12, rows);
        FoundDensity found{{}, 0.0, figures};
        if (m_wantsEnergyDensity) {
            found.energyDensity = energyDensityOf(x, levels, weight);
        }
        found.density = m_job.basis.transformedBack(m_stepper, x, weight);
        x = {};
        return checked(std::move(found), levels);
    }

    void foreseeCheck(const Levels& levels, double tolerance) const
    {
        constexpr double leastShare = 1e-6;
        const double kT = m_filling.temperature;
        const double passes = degreeOfCheck(levels.width(), kT, tolerance) * (m_job.basis.overlap() ? 6 : 1);
        m_stepper.foresee(passes * static_cast<double>(levels.h.matrix->fetchNorms().count()));
        if (kT < leastShare * levels.width()) {
            throw InputError(
                fmt::format("a temperature of {:g} is too low for products to resolve in the spectrum of {}, "
                            "which is {:.3g} wide and has no clear gap there; choose the dense method, or a "
                            "temperature above {:.1e}",
                            kT, m_job.fock.name, levels.width(), 2 * leastShare * levels.width()));
        }
    }

    /// 2·X − I after the folds. It lets go of H, unless W needs that.
    DeviceResult folded(Levels& levels, const FermiPlan& plan, double weight) const
    {
        // The steepest part of the Fermi function is about a tenth of the stretched levels.
        const auto weightAt = [&](std::size_t step) { return weight * std::min(1.0, plan.widths()[step]) / 2; };
        DeviceResult x = levels.places(m_stepper, weightAt(0));
        DeviceResult spare;
        if (!m_wantsEnergyDensity) {
            levels.h = {};
        }
        for (std::size_t step = 0; step < plan.folds().size(); ++step) {
            m_stepper.report("Folding the spectrum");
            m_stepper.take(plan.folds()[step].planFor(*x.matrix, weightAt(step + 1)), spare);
            std::swap(x, spare);
        }
        m_stepper.combine({.first = {x.matrix.get(), 2.0}, .identity = -1.0, .isSymmetric = true}, weight / 2, spare);
        return spare;
    }

    DeviceResult energyDensityOf(const DeviceResult& x, const Levels& levels, double weight) const
    {
        const auto [origin, unit] = levels.h.scale;
        const double size = std::max(std::abs(levels.lowest), std::abs(m_potential.value_or(0.0)));
        DeviceResult w;
        m_stepper.take({.kind = StepKind::EnergyDensity,
                        .left = x.matrix.get(),
                        .right = levels.h.matrix.get(),
                        .weight = weight / 4,
                        .isSymmetric = true,
                        .factor = unit / size,
                        .addend = {x.matrix.get(), origin / size}},
                       w);
        return m_stepper.scaled(*m_job.basis.transformedBack(m_stepper, w, weight / 4).matrix, size, weight / 4);
    }

    std::optional<FoundDensity> checked(FoundDensity found, const Levels& levels)
    {
        m_stepper.report("Checking the result");
        OrbitalFigures& figures = found.figures;
        figures.trace = m_job.basis.traceOf(found.density, m_stepper);
        figures.bandEnergy = m_stepper.innerProduct(*found.density.matrix, *m_job.fock.matrix);
        found.error = thermalError({found.density, m_wantsEnergyDensity ? &found.energyDensity : nullptr,
                                    m_job.basis.pencilOf(*m_job.fock.matrix), m_filling,
                                    figures.potential.value_or(0.0), figures.trace, levels.lowest, levels.highest},
                                   std::min(m_budget.goal(), 4 / m_budget.weightFor(1.0)), m_stepper.probes());
        if (found.error <= m_budget.goal()) {
            m_job.lesson = {.strictness = m_budget.strictnessAfter(found.error / m_budget.goal()),
                            .gapShare = m_resolution,
                            .potential = figures.potential};
            return found;
        }
        tightenOrRefuse(found.error);
        return std::nullopt;
    }

    /// The count is not reached within the doubt. The potential lies beyond, or the errors of the steps hide it.
    void lookFurther(double likely, double error)
    {
        constexpr int missesBeforeScouting = 2;
        constexpr int missesAtEachThreshold = 6;
        ++m_misses;
        if (m_misses == missesBeforeScouting || !std::isfinite(likely)) {
            m_potential.reset();
            m_hasMissedPotential = true;
        } else {
            m_potential = likely;
        }
        if (m_misses % missesAtEachThreshold == 0 || !std::isfinite(error)) {
            tightenOrRefuse(std::isfinite(error) ? 3 * m_budget.goal() : INFINITY);
        }
    }

    void tightenOrRefuse(double error)
    {
        if (!m_budget.tighten(std::isnan(error) ? INFINITY : error / m_budget.goal())) {
            m_budget.refuse(error, m_job.basis.blame());
        }
    }

    const DensityJob& m_job;
    Stepper& m_stepper;
    ErrorBudget& m_budget;
    Filling m_filling;
    bool m_wantsEnergyDensity;
    std::optional<double> m_potential; ///< To within a few kT.
    std::optional<double> m_count;     ///< Of the last attempt.
    double m_resolution = likelyResolution;
    int m_misses = 0;
    bool m_hasMissedPotential = false;
    bool m_hasThawed = false; ///< The gap has looked wide enough, but is not.
};

} // namespace

FoundDensity thermalState(const DensityJob& job, const Filling& filling, bool wantsEnergyDensity)
{
    ThermalState state(job, filling, wantsEnergyDensity);
    for (;;) {
        if (std::optional<FoundDensity> found = state.attempt()) {
            return std::move(*found);
        }
    }
}

} // namespace spamm
