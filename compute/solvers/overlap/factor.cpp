#include "compute/solvers/overlap/factor.h"

#include <cmath>
#include <utility>

namespace spamm {
namespace {

/// The relative error of an early step. Far more could take an eigenvalue of its polynomial to zero.
constexpr double roughError = 1e-3;

/// How far the errors of such a step may lift an eigenvalue of M.
constexpr double overshoot = 1.02;

/// In a basis that is more nearly dependent, Z turns too far from the root.
constexpr double mostGrowthForRoot = 1e5;

} // namespace

Factor::Factor(DeviceResult root, double threshold)
    : m_layout(root.matrix->layout()),
      m_figures(root.figures),
      m_z(std::move(root.matrix)),
      m_transposed(m_z),
      m_threshold(threshold)
{
}

const DeviceMatrix* Factor::matrix() const
{
    fetchIfParked();
    return m_z.get();
}

const DeviceMatrix* Factor::transposed() const
{
    fetchIfParked();
    return m_transposed.get();
}

void Factor::park(const Device& device)
{
    if (m_z && !m_parked) {
        m_parked = device.parked(*m_z);
        m_parkedFrom = &device;
    }
    if (m_parked) {
        m_z = m_transposed = nullptr;
    }
}

void Factor::fetchIfParked() const
{
    if (!m_z && m_parked) {
        m_z = m_parked();
        m_transposed = m_parkedFrom->transposedView(m_z);
    }
}

Factor Factor::roughCopy(const Stepper& stepper) const
{
    const double weight = stepper.budget().weightFor(roughError);
    DeviceResult z;
    stepper.combine({.first = {matrix()}}, weight, z);
    return withTranspose(std::move(z), stepper, weight);
}

Factor Factor::withTranspose(DeviceResult z, const Stepper& stepper, double weight)
{
    Factor factor(std::move(z), INFINITY);
    factor.m_transposed = stepper.device().transposedView(factor.m_transposed);
    if (!factor.m_transposed) {
        factor.m_transposed = stepper.transposed(*factor.matrix(), weight).matrix;
    }
    return factor;
}

double Factor::gain() const
{
    return exists() ? m_figures.norm / std::sqrt(static_cast<double>(m_layout.rows)) : 1.0;
}

bool Factor::serves(const ErrorBudget& budget, double weight) const
{
    return exists() && m_threshold <= 1.5 * budget.threshold(weight) &&
           m_layout.precision == ofEntries(budget.precision());
}

Operator Factor::residual(const Conditioning& s) const
{
    return [this, &s](const Vectors& vectors) {
        Vectors result = vectors.copy();
        result.addProduct(1.0 / s.scale(), *transposed(), s.overlap() * (*matrix() * vectors), -1.0);
        return result;
    };
}

double Factor::distanceFromGoal(const Conditioning& s, const Probes& probes) const
{
    const Operator e = residual(s);
    return spectralNormBound(e, e(probes.gaussian()), probes, 0.5);
}

/// What a refinement knows of M, and what it makes of its next step.
struct Factor::Course {
    // The roots of M's eigenvalues lie between `lowest` and 1, times `highest`.
    double lowest = 1.0;
    double highest = 1.0;
    double largestOfZ = 1.0;
    double distance = INFINITY; ///< ‖M − I‖, as it was last measured.
    double caution = 1.0;       ///< It falls whenever a step's errors have undone its gain.
    bool wasStrict = false;
    bool wasNear = false; ///< So its last step should have squared the distance.

    double error = roughError; ///< That the next step may leave.
    bool isLast = false;
};

bool Factor::refine(Stepper& stepper, Conditioning& s, double weight, Goal goal)
{
    constexpr Index mostSteps = 80;
    const ErrorBudget& budget = stepper.budget();
    m_threshold = INFINITY;
    Course course =
        exists() ? Course{.largestOfZ = 1.0 / std::sqrt(s.smallest())} : Course{.lowest = std::sqrt(s.smallest())};
    for (Index steps = 0; steps < mostSteps; ++steps) {
        stepper.report("Factoring the overlap");
        course.error = roughError;
        // Until M is near I, its eigenvalues go as the polynomials say.
        if (exists() && course.lowest > 0.8 && !measure(course, s, budget.closeEnough(weight), stepper.probes())) {
            break;
        }
        if (goal == Goal::Root && (s.growth() > mostGrowthForRoot || !budget.keepsPrecisionFor(s.growth()))) {
            break;
        }
        const bool reachesResult = course.isLast || goal == Goal::Root;
        const double own = reachesResult ? weight : std::max(weight, budget.weightFor(course.caution * course.error));
        course.wasStrict = budget.threshold(own) == budget.threshold(weight);
        const double stretch = stretchFor(course.lowest);
        if (!step(stepper, s, stretch / course.highest, own, course.isLast ? gain() : course.largestOfZ,
                  reachesResult)) {
            break;
        }
        if (course.isLast) {
            teach(s, stepper.probes());
            m_threshold = budget.threshold(weight);
            return true;
        }
        const double largestInTheEnd = std::max(course.largestOfZ, 1.0 / std::sqrt(s.smallest()));
        course.largestOfZ = std::max(std::min(course.largestOfZ * 1.5 * stretch, largestInTheEnd), gain());
        course.highest = std::sqrt(overshoot);
        course.lowest = lowestAfter(course.lowest, stretch) / course.highest;
    }
    if (exists()) {
        teach(s, stepper.probes());
    }
    *this = {};
    return false;
}

bool Factor::measure(Course& course, Conditioning& s, double goal, const Probes& probes) const
{
    const double rootOfRows = std::sqrt(static_cast<double>(probes.rows()));
    const Operator e = residual(s);
    const Vectors once = e(probes.gaussian());
    const double now = once.norm();
    const double next = 0.75 * e(once).norm();
    if (!(now < 1e3 * rootOfRows)) {
        return false;
    }
    const bool hasStalled = now > std::exchange(course.distance, now) / 2;
    course.caution /= hasStalled ? 10 : 1;
    const bool wasNear = std::exchange(course.wasNear, next < 0.1);
    if (course.wasNear) {
        course.lowest = course.highest = 1.0;
        course.isLast = next <= goal * rootOfRows || (hasStalled && wasNear && course.wasStrict);
        // What this step leaves is squared by the next.
        course.error = std::min(roughError, std::max(next / rootOfRows, std::sqrt(goal)) / 4);
    } else {
        teach(s, probes);
        const Spectrum spectrum(e, probes);
        course.highest = std::sqrt(1.0 + spectrum.upperBound());
        course.lowest = std::sqrt(std::max(1.0 + spectrum.lowestSeen(), 1e-4)) / course.highest;
    }
    return true;
}

void Factor::teach(Conditioning& s, const Probes& probes) const
{
    s.learnFrom([&](const Vectors& vectors) { return *matrix() * (*transposed() * vectors); }, probes);
}

bool Factor::step(Stepper& stepper, const Conditioning& s, double a, double weight, double gain, bool reachesResult)
{
    const double cube = a * a * a / 2;
    DeviceResult z;
    if (!exists()) {
        stepper.combine({.first = {&s.overlap(), -cube / s.scale()}, .identity = 1.5 * a, .isSymmetric = true}, weight,
                        z);
        *this = {std::move(z), INFINITY};
        return true;
    }
    DeviceResult r;
    if (matrix()->layout().precision != ofEntries(stepper.budget().precision())) {
        *this = withTranspose(stepper.transposed(*transposed(), weight), stepper, weight);
    }
    stepper.combine({.first = {&s.overlap(), 1.0 / s.scale()}, .isSymmetric = true}, weight / (gain * gain), z);
    stepper.take({.kind = StepKind::OverlapTimesZ,
                  .left = z.matrix.get(),
                  .right = matrix(),
                  .weight = weight / gain,
                  .reachesResult = reachesResult},
                 z);
    const double rootOfRows = std::sqrt(static_cast<double>(stepper.size()));
    stepper.take({.kind = StepKind::FactorResidual,
                  .left = transposed(),
                  .right = z.matrix.get(),
                  .weight = weight,
                  .isSymmetric = true,
                  .factor = -1.0,
                  .identity = 1.0,
                  .ruinousError = rootOfRows,
                  .reachesResult = reachesResult},
                 r, [=](const ResultFigures& figures) { return figures.norm / rootOfRows; });
    const double residual = r.figures.norm / rootOfRows;
    if (!(residual < 1e3)) {
        return false;
    }
    stepper.take({.kind = StepKind::Factor,
                  .left = matrix(),
                  .right = r.matrix.get(),
                  .weight = weight,
                  .factor = cube,
                  .addend = {matrix(), 1.5 * a - cube},
                  .reachesResult = reachesResult},
                 z, [=](const ResultFigures&) { return residual; });
    r = {};
    *this = {}; // Its memory may serve the transpose.
    *this = withTranspose(std::move(z), stepper, weight);
    return true;
}

} // namespace spamm
