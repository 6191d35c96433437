#include "compute/solvers/dense/diagonalisation.h"

#include "compute/solvers/check/density_check.h"
#include "compute/solvers/ground_state/ground_state.h"
#include "compute/solvers/temperature/occupation.h"

#include <fmt/format.h>

#include <numeric>

namespace spamm {
namespace {

/// Of the occupations over the wanted ones. Holes are counted apart, or a gap's few would be lost in the rounding.
double excessAt(double potential, std::span<const double> energies, double occupied, double kT)
{
    const auto below = static_cast<std::size_t>(std::llround(occupied));
    double sum = static_cast<double>(below) - occupied;
    for (std::size_t level = 0; level < energies.size(); ++level) {
        const double x = (energies[level] - potential) / kT;
        sum += level < below ? -fermi(-x) : fermi(x);
    }
    return sum;
}

double potentialFor(std::span<const double> energies, double occupied, double kT)
{
    const auto excess = [&](double potential) { return excessAt(potential, energies, occupied, kT); };
    constexpr double beyondAllTails = 750.0;
    const double low = energies.front() - beyondAllTails * kT;
    const double high = energies.back() + beyondAllTails * kT;
    // Where the tails underflow, every potential in the middle of the gap gives the count.
    return std::midpoint(zeroOf(excess, low, high), -zeroOf([&](double x) { return -excess(-x); }, -high, -low));
}

/// Residuals are rounding, which has no structure, so this margin makes an estimate from them a bound.
constexpr double margin = 4.0;

class Diagonalisation {
public:
    Diagonalisation(Stepper& stepper, const Orbitals& orbitals)
        : m_stepper(stepper),
          m_filling(orbitals.filling),
          m_fock(stepper.symmetric(orbitals.fock)),
          m_overlap(orbitals.overlap ? stepper.symmetric(*orbitals.overlap) : NamedMatrix{})
    {
        stepper.report("Diagonalising");
        try {
            m_orbitals = orbitals.earlier && orbitals.earlier->eigenvectors
                             ? orbitals.earlier->eigenvectors
                             : std::make_shared<const Eigenvectors>(
                                   stepper.device().diagonalise(*m_fock.matrix, m_overlap.matrix.get()));
        } catch (const InputError&) {
            refuseAsDependent();
        }
        // ‖C‖² is the trace of S⁻¹.
        constexpr double mostCondition = 1e13;
        const DeviceMatrix* s = m_overlap.matrix.get();
        if (s && !(std::pow(m_orbitals->rows.figures.norm, 2) * std::sqrt(stepper.innerProduct(*s, *s)) <
                   mostCondition * std::sqrt(static_cast<double>(stepper.size())))) {
            refuseAsDependent();
        }
        stepper.device().combine({.first = {m_orbitals->rows.matrix.get(), 1.0, Reading::Transposed}}, m_columns,
                                 stepper.progress());
    }

    const std::shared_ptr<const Eigenvectors>& eigenvectors() const { return m_orbitals; }

    FoundDensity solve(bool wantsEnergyDensity)
    {
        FoundDensity found{.figures = occupy()};
        found.density = sumWith(m_occupations);
        found.error = relativeTo(found.density, errorOf(m_occupations, false));
        if (wantsEnergyDensity) {
            const std::vector<double> weights = timesEnergies(m_occupations);
            found.energyDensity = sumWith(weights);
            found.error = std::max(found.error, relativeTo(found.energyDensity, errorOf(weights, true)));
        }
        return found;
    }

private:
    static double relativeTo(const DeviceResult& result, double error)
    {
        return error == 0.0 ? 0.0 : relativeBound(error, result);
    }

    [[noreturn]] void refuseAsDependent() const
    {
        throw BeyondEigensolver(
            fmt::format("{} is not positive definite within the precision of the eigensolver, as when "
                        "the basis is linearly dependent, or far from normalised",
                        m_overlap.name));
    }

    std::vector<double> timesEnergies(std::vector<double> weights) const
    {
        std::ranges::transform(weights, m_orbitals->values, weights.begin(), std::multiplies());
        return weights;
    }

    OrbitalFigures occupy()
    {
        const std::vector<double>& energies = m_orbitals->values;
        const Index size = m_stepper.size();
        const double kT = m_filling.temperature;
        const bool isAtAnEnd =
            !m_filling.potential && (m_filling.occupied == 0.0 || m_filling.occupied == static_cast<double>(size));
        OrbitalFigures figures;
        figures.potential = m_filling.potential;
        m_occupations.resize(size);
        m_slopes.resize(size);
        if (kT > 0.0 && !isAtAnEnd) {
            const double potential =
                m_filling.potential ? *m_filling.potential : potentialFor(energies, m_filling.occupied, kT);
            figures.potential = potential;
            for (Index level = 0; level < size; ++level) {
                const double x = (energies[level] - potential) / kT;
                m_occupations[level] = fermi(x);
                m_slopes[level] = 2 * fermi(-x) / std::max(x, 2.0) / kT;
                figures.entropy += entropyOfLevel(x);
            }
            findDoubts(potential);
            // They would cost products, and could not show.
            const double negligible = 1e-18 * m_occupations.front();
            std::ranges::replace_if(m_occupations, [=](double f) { return f < negligible; }, 0.0);
        } else {
            occupyLowest(m_filling.potential
                             ? std::ranges::lower_bound(energies, *m_filling.potential) - energies.begin()
                             : std::llround(m_filling.occupied),
                         figures);
        }
        figures.trace = std::reduce(m_occupations.begin(), m_occupations.end());
        figures.bandEnergy = std::transform_reduce(energies.begin(), energies.end(), m_occupations.begin(), 0.0);
        return figures;
    }

    /// Of the occupations: from the rounding of the energies, and from a count that the potential misses.
    void findDoubts(double potential)
    {
        const double kT = m_filling.temperature;
        const double miss =
            m_filling.potential ? 0.0 : std::abs(excessAt(potential, m_orbitals->values, m_filling.occupied, kT));
        double slope = std::numeric_limits<double>::min();
        for (const double energy : m_orbitals->values) {
            slope += m_doubts.emplace_back(fermi((energy - potential) / kT) * fermi((potential - energy) / kT));
        }
        for (std::size_t level = 0; level < m_doubts.size(); ++level) {
            const double rounding =
                unitRoundoff(Precision::Fp64) * (std::abs(m_orbitals->values[level]) + std::abs(potential)) / kT;
            m_responses.push_back(m_doubts[level] / kT);
            m_doubts[level] = m_doubts[level] * rounding + miss * (slope > miss ? m_doubts[level] / slope : 1.0);
        }
    }

    void occupyLowest(Index occupied, OrbitalFigures& figures)
    {
        const std::vector<double>& energies = m_orbitals->values;
        const double narrowest = narrowestGap(energies.front(), energies.back());
        std::fill_n(m_occupations.begin(), occupied, 1.0);
        if (occupied > 0) {
            figures.homo = energies[occupied - 1];
        }
        if (occupied > 0 && occupied < m_stepper.size()) {
            const GapEdges gap{energies[occupied - 1], energies[occupied]};
            if (gap.width() <= narrowest) {
                refuseAsDegenerate(m_fock.name, occupied, std::abs(gap.middle()) > narrowest ? gap.middle() : 0.0);
            }
            figures.lumo = gap.lumo;
            figures.potential = figures.potential.value_or(gap.middle());
            for (Index level = occupied; level < m_stepper.size(); ++level) {
                m_slopes[level] = 1.0 / (energies[level] - gap.homo);
            }
        }
        if (m_filling.potential) {
            requireClearOf(*m_filling.potential, narrowest);
        }
    }

    /// The count is right if F − μ·S, scaled to ±1 in the orbitals, has a residual below 1 (Sylvester's law of
    /// inertia).
    void requireClearOf(double potential, double narrowest) const
    {
        std::vector<double> nearness(m_orbitals->values.size());
        std::ranges::transform(m_orbitals->values, nearness.begin(),
                               [=](double energy) { return 1.0 / std::abs(energy - potential); });
        if (!(std::ranges::max(nearness) * narrowest < 1.0) ||
            !(margin * residualBetween(nearness, m_stepper.probes().gaussian()).normBound() < 1.0)) {
            throw InputError(
                fmt::format("a level of {} lies at the chemical potential, within the rounding, so that is in "
                            "no gap; give a temperature",
                            m_fock.name));
        }
    }

    Vectors times(std::span<const double> factors, const Vectors& vectors) const
    {
        return *m_stepper.diagonal(factors) * vectors;
    }
    Vectors timesOverlap(const Vectors& vectors) const
    {
        return m_overlap.matrix ? *m_overlap.matrix * vectors : vectors.copy();
    }

    /// Cᵀ·(F·C − S·C·ε) times the vectors, given C times them.
    Vectors residualOf(const Vectors& vectors, const Vectors& orbitals) const
    {
        Vectors residual = timesOverlap(*m_columns.matrix * times(m_orbitals->values, vectors));
        residual.addProduct(1.0, *m_fock.matrix, orbitals, -1.0);
        return *m_orbitals->rows.matrix * residual;
    }

    /// The same, with the roots of these weights' magnitudes on either side.
    Vectors residualBetween(std::vector<double> weights, const Vectors& vectors) const
    {
        std::ranges::transform(weights, weights.begin(), [](double weight) { return std::sqrt(std::abs(weight)); });
        const Vectors weighted = times(weights, vectors);
        return times(weights, residualOf(weighted, *m_columns.matrix * weighted));
    }

    /// C·diag(weights)·Cᵀ.
    DeviceResult sumWith(std::span<const double> weights) const
    {
        const Device& device = m_stepper.device();
        DeviceResult weighted;
        DeviceResult work;
        DeviceResult sum;
        device.multiply(*m_stepper.diagonal(weights), *m_orbitals->rows.matrix, {}, weighted, m_stepper.progress());
        device.multiplyAdd(*m_columns.matrix, *weighted.matrix, {.upperTriangle = true},
                           {.first = {}, .isSymmetric = true}, work, sum, m_stepper.progress());
        return sum;
    }

    /// Of such a sum, by perturbation theory from the eigensolver's residuals.
    double errorOf(const std::vector<double>& weights, bool hasEnergies) const
    {
        const DeviceMatrix& c = *m_columns.matrix;
        const DeviceMatrix& transposed = *m_orbitals->rows.matrix;
        const Vectors probes = transposed * m_stepper.probes().gaussian();
        const Vectors weighted = times(weights, probes);
        const Vectors orbitals = c * weighted;
        Vectors error = transposed * timesOverlap(orbitals);
        error.add(-1.0, weighted);
        error.add(2.0, times(m_slopes, residualOf(weighted, orbitals)));
        if (!m_doubts.empty()) {
            error.add(1.0, times(hasEnergies ? timesEnergies(m_doubts) : m_doubts, probes));
            error.add(1.0, residualBetween(hasEnergies ? timesEnergies(m_responses) : m_responses, probes));
        }
        if (hasEnergies) {
            error.add(1.0, residualBetween(m_occupations, probes));
        }
        return margin * ((c * error).normBound() + unitRoundoff(Precision::Fp64) * orbitals.norm());
    }

    Stepper& m_stepper;
    Filling m_filling;
    NamedMatrix m_fock;
    NamedMatrix m_overlap; ///< Null for the identity.
    std::shared_ptr<const Eigenvectors> m_orbitals;
    DeviceResult m_columns;
    std::vector<double> m_occupations;
    std::vector<double> m_doubts;    ///< Empty without a temperature.
    std::vector<double> m_responses; ///< Of each occupation to its own energy. Likewise.
    std::vector<double> m_slopes;    ///< How strongly a coupling of each orbital to lower ones bears on D.
};

} // namespace

IterationOutcome densityByDiagonalisation(const Device& device, const Orbitals& orbitals, const Aim& aim,
                                          const Progress& progress)
{
    const StepWatcher nobody;
    Stepper stepper(device, orbitals.fock.matrix->layout(), aim, nobody, progress);
    Diagonalisation diagonalisation(stepper, orbitals);
    FoundDensity found = diagonalisation.solve(orbitals.wantsEnergyDensity);
    if (!(found.error <= aim.value)) {
        throw BeyondEigensolver(
            fmt::format("a relative error of {:g} is below the precision of the eigensolver for these "
                        "matrices, whose rounding leaves up to {:.1e}; ask for a larger error",
                        aim.value, found.error));
    }
    IterationOutcome outcome = outcomeOf(std::move(found), stepper);
    outcome.eigenvectors = diagonalisation.eigenvectors();
    return outcome;
}

} // namespace spamm
