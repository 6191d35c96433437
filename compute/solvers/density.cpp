#include "compute/solvers/ground_state/energy_density.h"
#include "compute/solvers/ground_state/ground_state.h"
#include "compute/solvers/temperature/thermal_state.h"

#include <fmt/format.h>

#include <cmath>

namespace spamm {
namespace {

Basis& basisFor(const Orbitals& orbitals, const Stepper& stepper, Experience& experience)
{
    if (!orbitals.overlap) {
        return experience.basis.emplace();
    }
    if (!experience.basis || experience.hasMoved) {
        const NamedMatrix overlap = stepper.symmetric(*orbitals.overlap);
        experience.basis = experience.basis ? experience.basis->movedTo(overlap, stepper) : Basis(overlap, stepper);
        experience.hasMoved = false;
    }
    return *experience.basis;
}

/// An empty or a full band is so at any temperature.
FoundDensity stateOf(const DensityJob& job, const Filling& filling, bool wantsEnergyDensity)
{
    const bool isFull = filling.occupied == static_cast<double>(job.stepper.size());
    if (filling.potential || (filling.temperature > 0.0 && !isFull)) {
        return thermalState(job, filling, wantsEnergyDensity);
    }
    return groundState(job, std::llround(filling.occupied));
}

/// A copy in the stepper's precision, whose bound allows for that.
FoundDensity copyOf(const Solution& earlier, const DensityJob& job)
{
    job.stepper.startAttempt(job.basis.growth());
    FoundDensity found{job.stepper.scaled(*earlier.projector, 1.0, 0.01), earlier.error, earlier.figures};
    const Vectors& g = job.stepper.probes().gaussian();
    Vectors rounding = *found.density.matrix * g;
    rounding.addProduct(-1.0, *earlier.projector, g);
    found.error += relativeBound(rounding.normBound(), found.density) * (1.0 + earlier.error);
    return found;
}

/// The bound on the W of a ground state is several times that on its D.
FoundDensity withEnergyDensity(const DensityJob& job, const Orbitals& orbitals, const Aim& aim)
{
    const Filling& filling = orbitals.filling;
    const bool promises = aim.kind == Aim::Kind::Error;
    constexpr double likelyGain = 8.0;
    double ofDensity = aim.value / (promises && filling.temperature == 0.0 ? likelyGain : 1.0);
    const double goal = job.stepper.budget().goal();
    if (orbitals.earlier && orbitals.earlier->projector) {
        job.stepper.aimAt(ofDensity);
        FoundDensity found = copyOf(*orbitals.earlier, job);
        if (const double error = addEnergyDensity(found, job, goal); error <= goal) {
            found.error = std::max(found.error, error);
            return found;
        }
    }
    for (;;) {
        job.stepper.aimAt(ofDensity);
        FoundDensity found = stateOf(job, filling, true);
        if (found.energyDensity.matrix) {
            return found;
        }
        const double error = addEnergyDensity(found, job, goal);
        if (error <= goal) {
            found.error = std::max(found.error, error);
            return found;
        }
        ofDensity = std::min(ofDensity, found.error) * std::clamp(0.6 * aim.value / error, 1e-3, 0.5);
        if (!promises || ofDensity < 1e-15) {
            job.stepper.aimAt(aim.value);
            job.stepper.budget().refuse(error, "the energy density is small beside the terms that it is made of");
        }
    }
}

} // namespace

void validate(const Filling& filling, std::string_view nameOfFock, Index orbitals)
{
    const auto [occupied, temperature, potential] = filling;
    if (!std::isfinite(temperature) || temperature < 0.0) {
        throw InputError(fmt::format("the temperature must be finite and not negative, but is {}", temperature));
    }
    if (potential) {
        if (!std::isfinite(*potential)) {
            throw InputError(fmt::format("the chemical potential must be finite, but is {}", *potential));
        }
    } else if (std::isnan(occupied) || occupied < 0.0 || occupied > static_cast<double>(orbitals)) {
        throw InputError(fmt::format("{} has {} orbitals, so {} cannot be occupied", nameOfFock, orbitals, occupied));
    } else if (temperature == 0.0 && occupied != std::round(occupied)) {
        throw InputError(
            fmt::format("{} occupied orbitals are not a whole number, which needs a temperature", occupied));
    }
}

IterationOutcome densityMatrix(const Device& device, const Orbitals& orbitals, const Aim& aim,
                               const StepWatcher& watcher, const Progress& progress, Experience* experience)
{
    validate(aim);
    const MatrixLayout layout = orbitals.fock.matrix->layout();
    const Filling& filling = orbitals.filling;
    validate(filling, orbitals.fock.name, layout.rows);
    Stepper stepper(device, layout, aim, watcher, progress);
    FoundDensity found;
    if (!filling.potential && filling.occupied == 0.0) {
        found.density = stepper.scaled(*orbitals.fock.matrix, 0.0, 1.0);
        found.energyDensity = stepper.scaled(*orbitals.fock.matrix, 0.0, 1.0);
    } else {
        stepper.report("Finding the spectrum");
        Experience none;
        Experience& known = experience ? *experience : none;
        const NamedMatrix fock = stepper.symmetric(orbitals.fock);
        stepper.expectCrowding(known.basis && orbitals.overlap ? known.crowding : 1.0);
        Lesson once;
        const DensityJob job{stepper, basisFor(orbitals, stepper, known), fock,
                             filling.potential ? once : known.lessonFor(filling)};
        found = orbitals.wantsEnergyDensity ? withEnergyDensity(job, orbitals, aim) : stateOf(job, filling, false);
        known.crowding = stepper.crowding();
    }
    return outcomeOf(std::move(found), stepper);
}

} // namespace spamm
