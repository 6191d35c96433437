#include "compute/solvers/overlap/basis.h"

#include "compute/solvers/overlap/equilibration.h"
#include "compute/solvers/overlap/root_finder.h"

#include <cmath>

namespace spamm {
namespace {

bool isWellConditioned(const Spectrum& spectrum)
{
    return spectrum.lowerBound() > spectrum.upperBound() / 100;
}

Spectrum spectrumOfOverlap(const DeviceMatrix& overlap, const Stepper& stepper)
{
    constexpr double margin = 0.03; // So a well-conditioned S shows that it is.
    // A sketch would blur the small eigenvalues of any other.
    const std::optional<Spectrum> quick = stepper.spectrumBySketch(overlap, margin);
    return quick && isWellConditioned(*quick) ? *quick : Spectrum(overlap, stepper.probes(), margin);
}

bool isIdentity(const DeviceMatrix& matrix, const Spectrum& spectrum, const Stepper& stepper)
{
    constexpr double rounding = 1e-9;
    if (spectrum.lowestSeen() < 1.0 - rounding || spectrum.highestSeen() > 1.0 + rounding) {
        return false;
    }
    DeviceResult rest;
    stepper.device().combine({.first = {&matrix}, .identity = -1.0, .drop = INFINITY}, rest, stepper.progress());
    return rest.figures.dropError == 0.0;
}

} // namespace

Basis::Basis(const NamedMatrix& overlap, const Stepper& stepper) : m_overlap(overlap.matrix)
{
    const Spectrum spectrum = spectrumOfOverlap(*m_overlap, stepper);
    // Programs for orthogonal models pass it all the same, and the check of an orthonormal basis is much closer.
    if (isIdentity(*m_overlap, spectrum, stepper)) {
        m_overlap = nullptr;
        return;
    }
    m_isWellConditioned = isWellConditioned(spectrum);
    m_weights = m_isWellConditioned ? nullptr : equilibratingWeights(*m_overlap, stepper);
    const NamedMatrix own = normalised(overlap, stepper);
    m_s.emplace(own, m_weights ? Spectrum(*own.matrix, stepper.probes()) : spectrum);
    if (spectrum.lowerBound() > 0.7 * spectrum.lowestSeen()) {
        m_leastOfOverlap = spectrum.lowerBound();
    }
}

Basis Basis::movedTo(const NamedMatrix& overlap, const Stepper& stepper) const
{
    // Each refinement may turn the factor a little further from the most local one.
    const bool hasSpread = m_tilesWhenFresh > 0 && 2 * m_factor.storedTiles() > 3 * m_tilesWhenFresh;
    if (m_s && m_factor.exists() && !hasSpread) {
        Basis moved = *this;
        Conditioning& s = moved.m_s.emplace(*m_s);
        s.replace(normalised(overlap, stepper));
        if (m_factor.distanceFromGoal(s, stepper.probes()) <= 0.5) {
            moved.m_overlap = overlap.matrix;
            moved.m_leastOfOverlap.reset();
            moved.m_factor.markStale();
            moved.m_tilesWhenFresh = m_tilesWhenFresh > 0 ? m_tilesWhenFresh : m_factor.storedTiles();
            return moved;
        }
    }
    return {overlap, stepper};
}

bool Basis::startAttempt(Stepper& stepper, double resolution)
{
    ErrorBudget& budget = stepper.budget();
    allowForOverlap(budget);
    stepper.startAttempt(growth() / resolution);
    if (!m_s || (m_bounds && m_factor.serves(budget, resolution))) {
        return true;
    }
    m_bounds.reset();
    m_rough = {};
    if (!m_factor.serves(budget, resolution) && !makeFactor(stepper, resolution)) {
        return false;
    }
    // Not where the factor is nearly as rough, since the check would then miss a good part of its error.
    if (budget.promises() && budget.weightFor(1e-4) > resolution) {
        m_rough = m_factor.roughCopy(stepper);
    }
    m_bounds = pencilOf(*m_overlap).measureFactor(m_leastOfOverlap, stepper.probes());
    return true;
}

void Basis::allowForOverlap(ErrorBudget& budget) const
{
    // An error across the gap grows by up to the root of the condition number, and the check allows for part of that.
    budget.expectMagnification(m_isWellConditioned ? 1.0 : std::max(std::sqrt(condition()), 16.0) / 4);
}

bool Basis::makeFactor(Stepper& stepper, double resolution)
{
    ErrorBudget& budget = stepper.budget();
    Conditioning& s = m_s.value(); // NOLINT(bugprone-unchecked-optional-access): only an overlap has a factor
    // The coupled iteration needs no transpose, and so less memory. But each of its steps must be strict, which costs
    // little only while they are few.
    if (!m_factor.exists() && growth() == 1.0) {
        std::optional<DeviceResult> root = symmetricRoot(stepper, s, 1.0 / resolution);
        m_factor = root ? Factor(std::move(*root), budget.threshold(resolution)) : Factor();
        return m_factor.exists();
    }
    bool hasConverged = m_factor.refine(stepper, s, resolution);
    allowForOverlap(budget);
    if (hasConverged && budget.keepsPrecisionFor(growth() / resolution) && !m_factor.serves(budget, resolution)) {
        hasConverged = m_factor.refine(stepper, s, resolution);
    }
    if (!budget.keepsPrecisionFor(growth() / resolution)) {
        return false;
    }
    if (!hasConverged) {
        s.retryOrRefuse(budget);
    }
    return hasConverged;
}

Pencil Basis::pencilOf(const DeviceMatrix& fock) const
{
    return {&fock,
            m_overlap.get(),
            m_factor.matrix(),
            m_factor.transposed(),
            m_weights.get(),
            m_s ? m_s->scale() : 1.0,
            m_rough.matrix(),
            m_rough.transposed(),
            m_bounds.value_or(FactorBounds{})};
}

Orthogonal Basis::orthogonal(Stepper& stepper, const NamedMatrix& fock, std::optional<double> origin, double resolution)
{
    if (!m_s) {
        return {fock.matrix, {}};
    }
    stepper.report("Orthogonalising");
    const std::shared_ptr<const DeviceMatrix> f = normalised(fock, stepper).matrix;
    const DeviceMatrix& s = m_s->overlap();
    const double shared = stepper.innerProduct(*f, s);
    const double ofOverlap = stepper.innerProduct(s, s);
    const double zero = origin.value_or(shared / ofOverlap);
    const double squares = stepper.innerProduct(*f, *f);
    const double left = std::max(squares - zero * (2 * shared - zero * ofOverlap), 1e-14 * squares);
    const double length = left > 0.0 ? std::sqrt(left / static_cast<double>(stepper.size())) : 1.0;

    // An error in F passes through Z twice, and one in F·Z once.
    const double gain = growth() == 1.0 ? 1.0 : m_factor.gain();
    DeviceResult h;
    stepper.combine({.first = {f.get(), 1.0 / length}, .second = {&s, -zero / length}, .isSymmetric = true},
                    resolution / (gain * gain), h);
    const EnergyScale scale{zero, length / m_s->scale()};
    h = transformed(stepper, h,
                    {m_factor.matrix(), m_factor.transposed(), StepKind::FockTimesZ, resolution / gain,
                     StepKind::Orthogonal, resolution});
    return {std::move(h.matrix), scale};
}

DeviceResult Basis::transformedBack(Stepper& stepper, DeviceResult& x, double weight)
{
    if (!m_s) {
        stepper.releaseWorkSpace();
        return std::exchange(x, {});
    }
    stepper.report("Transforming back");
    const double scale = m_s->scale();
    DeviceResult d = transformed(
        stepper, x,
        {m_factor.transposed(), m_factor.matrix(), StepKind::ProjectorTimesZ, weight, StepKind::Density, weight});
    d = stepper.scaled(*d.matrix, 1.0 / scale, weight);
    return m_weights ? weighted(*d.matrix, *m_weights, stepper) : std::move(d);
}

DeviceResult Basis::transformed(Stepper& stepper, DeviceResult& middle, const Congruence& by)
{
    try {
        DeviceResult result = inOneGo(stepper, *middle.matrix, by);
        stepper.releaseWorkSpace();
        return result;
    } catch (const MemoryError&) {
        if (!stepper.device().computesPanels()) {
            throw;
        }
    }
    stepper.releaseWorkSpace();
    m_rough = {};
    std::vector<DeviceResult> panels = panelsOf(stepper, *middle.matrix, by);
    stepper.releaseWorkSpace();
    middle = {};
    // It is as large as the two matrices that a sum or a square holds, and neither needs it.
    m_factor.park(stepper.device());
    return sumOfPanels(stepper, std::move(panels), by.secondWeight);
}

double Basis::traceOf(const DeviceResult& density, const Stepper& stepper) const
{
    return m_overlap ? stepper.innerProduct(*density.matrix, *m_overlap) : density.figures.trace;
}

NamedMatrix Basis::normalised(const NamedMatrix& matrix, const Stepper& stepper) const
{
    return m_weights ? NamedMatrix{matrix.name, weighted(*matrix.matrix, *m_weights, stepper).matrix} : matrix;
}

} // namespace spamm
