#include "compute/solvers/ground_state/energy_density.h"

namespace spamm {

double addEnergyDensity(FoundDensity& found, const DensityJob& job, double goal)
{
    Stepper& stepper = job.stepper;
    const DeviceMatrix& d = *found.density.matrix;
    const DeviceMatrix& f = *job.fock.matrix;
    const double normOfD = found.density.figures.norm;
    const Vectors& g = stepper.probes().gaussian();
    Vectors exact = d * (f * (d * g));
    const double rootOfRows = std::sqrt(static_cast<double>(stepper.size()));
    const double size = exact.norm() / rootOfRows;
    if (size == 0.0) {
        found.energyDensity = stepper.scaled(d, 0.0, 1.0);
        return found.error == 0.0 ? 0.0 : INFINITY;
    }

    // With D's error Δ, the exact W is D·F·D − Δ·F·D − D·F·Δ + Δ·F·Δ.
    const double ofDensity = found.error * normOfD / (1.0 - std::min(found.error, 0.5));
    const double gain =
        std::sqrt(largestEigenvalueBound([&](const Vectors& v) { return d * (f * (f * (d * v))); }, stepper.probes()));
    const double ofFock = std::sqrt(stepper.innerProduct(f, f));
    const double inherited = ofDensity * (2 * gain + ofDensity * ofFock);
    if (inherited > goal * exact.normBound()) {
        return inherited / exact.norm();
    }

    // The thresholds are for rows of about unit length.
    stepper.report("Finding the energy density");
    const double ofD = normOfD / rootOfRows;
    DeviceResult w;
    const DeviceResult unitD = stepper.scaled(d, 1.0 / ofD, 0.01);
    const DeviceResult unitF = stepper.scaled(f, ofD * ofD / size, 1e-4);
    stepper.take({StepKind::FockTimesDensity, unitF.matrix.get(), unitD.matrix.get(), 0.25}, w);
    stepper.take({StepKind::EnergyDensity, unitD.matrix.get(), w.matrix.get(), 1.0, true}, w);
    found.energyDensity = stepper.scaled(*w.matrix, size, 1.0);
    exact.addProduct(-1.0, *found.energyDensity.matrix, g);
    return relativeBound(exact.normBound() + inherited, found.energyDensity);
}

} // namespace spamm
