#include "compute/solvers/check/density_check.h"
#include "compute/solvers/equilibration.h"
#include "compute/solvers/purification.h"
#include "compute/solvers/root_finder.h"

#include <fmt/format.h>

#include <cmath>

namespace spamm {
namespace {

/// Until something is known of it: that of water, without core levels.
constexpr double likelyGapShare = 0.25;

/// At this aim and below, the HOMO and the LUMO are promised to within this share of the gap.
constexpr double aimOfCloseEdges = 1e-5;
constexpr double closeEdges = 0.05;

/// Each attempt returns none where another is to follow, and throws InputError where none can succeed.
class DensitySolver {
public:
    DensitySolver(Stepper& stepper, const Orbitals& orbitals)
        : m_stepper(stepper),
          m_budget(stepper.budget()),
          m_fock(stepper.symmetric(orbitals.fock)),
          m_occupied(orbitals.occupied),
          m_pencil{.fock = m_fock.matrix.get()}
    {
        // The check counts the orbitals, so the error has to stay below that of a single wrong one.
        m_budget.limitError(0.5 / std::sqrt(static_cast<double>(m_occupied)));
        if (orbitals.overlap) {
            prepareRoot(stepper.symmetric(*orbitals.overlap));
        }
    }

    IterationOutcome solve()
    {
        std::optional<IterationOutcome> outcome;
        while (!outcome) {
            outcome = m_root ? attemptWith(*m_root) : attemptWithoutOverlap();
        }
        return std::move(*outcome);
    }

private:
    void prepareRoot(const NamedMatrix& overlap)
    {
        m_overlap = overlap.matrix;
        constexpr double margin = 0.03; // So a well-conditioned S shows that it is.
        const Spectrum spectrum(*m_overlap, m_stepper.probes(), margin);
        const bool isWellConditioned = spectrum.lowerBound() > spectrum.upperBound() / 100;
        m_weights = isWellConditioned ? nullptr : equilibratingWeights(*m_overlap, m_stepper);
        if (m_weights) {
            m_weightedFock = weighted(*m_fock.matrix, *m_weights, m_stepper);
            const NamedMatrix normalised{overlap.name, weighted(*m_overlap, *m_weights, m_stepper).matrix};
            m_root.emplace(m_stepper, normalised, Spectrum(*normalised.matrix, m_stepper.probes()));
        } else {
            m_root.emplace(m_stepper, overlap, spectrum);
        }
        m_pencil.overlap = m_overlap.get();
        if (spectrum.lowerBound() > 0.7 * spectrum.lowestSeen()) {
            m_pencil.leastOfOverlap = spectrum.lowerBound();
        }
        if (!isWellConditioned) {
            // The bound then lies several times above the error, and a stricter attempt costs less than a second one.
            m_budget.limitError(m_budget.goal() / 4);
        }
        m_pencil.weights = m_weights.get();
        m_pencil.scale = m_root->scale();
    }

    std::optional<IterationOutcome> attemptWithoutOverlap()
    {
        const Spectrum spectrum = spectrumOf(*m_fock.matrix);
        m_stepper.startAttempt(1.0 / m_gapShare);
        return finish(projectorOf(m_fock.matrix, spectrum, {}), spectrum, {});
    }

    std::optional<IterationOutcome> attemptWith(RootFinder& root)
    {
        m_stepper.startAttempt(root.growth() / m_gapShare);
        const std::optional<DeviceResult> z = root.attempt(1.0 / m_gapShare);
        if (!z) {
            return std::nullopt;
        }
        m_pencil.root = z->matrix.get();
        DeviceResult h;
        const EnergyScale scale = orthogonalise(root, h);
        const Spectrum spectrum = spectrumOf(*h.matrix);
        if (!m_budget.allowsFor(root.growth() / m_gapShare)) {
            return std::nullopt;
        }
        // The triangles that follow need only half as much.
        m_stepper.releaseWorkSpace();
        return finish(projectorOf(std::move(h.matrix), spectrum, scale), spectrum, scale);
    }

    /// H = Z·F·Z, of an F whose zero of energy is the gap, or else the multiple of S that it holds, and with rows of
    /// unit length. So neither its units nor its zero bear on the thresholds.
    EnergyScale orthogonalise(const RootFinder& root, DeviceResult& h)
    {
        m_stepper.report("Orthogonalising");
        const DeviceMatrix& f = m_weights ? *m_weightedFock.matrix : *m_fock.matrix;
        const DeviceMatrix& s = root.overlap();
        const double shared = m_stepper.innerProduct(f, s);
        const double ofOverlap = m_stepper.innerProduct(s, s);
        const double origin = m_gap ? m_gap->middle() : shared / ofOverlap;
        const double squares = m_stepper.innerProduct(f, f);
        const double left = std::max(squares - origin * (2 * shared - origin * ofOverlap), 1e-14 * squares);
        const double length = left > 0.0 ? std::sqrt(left / static_cast<double>(m_stepper.size())) : 1.0;

        const double weight = m_gapShare / root.growth();
        m_stepper.combine({.first = {&f, 1.0 / length}, .second = {&s, -origin / length}, .isSymmetric = true}, weight,
                          h);
        m_stepper.take({StepKind::FockTimesZ, h.matrix.get(), m_pencil.root, weight}, h);
        m_stepper.take({StepKind::Orthogonal, m_pencil.root, h.matrix.get(), weight, true}, h);
        return {origin, length / root.scale()};
    }

    /// The narrower the gap, the more products a close bound saves.
    Spectrum spectrumOf(const DeviceMatrix& h)
    {
        const Spectrum spectrum(h, m_stepper.probes(), std::clamp(100 * m_gapShare, 1e-4, 0.1));
        m_gapShare = std::fmin(m_gapShare, spectrum.around(m_occupied).width() / spectrum.width());
        return spectrum;
    }

    /// The check cannot tell how far apart in energy the orbitals are that an error mixes, unless its filter resolves
    /// the gap. So with a narrow one, it takes the harmless errors of the last steps for worse ones.
    double lateWeight() const { return std::min(1.0, 20 * m_gapShare); }

    /// For a matrix whose eigenvalues span 1, and have a gap of this width. What it leaves out moves the edges by a
    /// small part of their tolerance. After a miss it leaves out no more than the steps do.
    double dropOfSketch(double gap)
    {
        const double ofSteps = m_budget.threshold(gap / 10);
        return m_budget.hasMissed() || !m_budget.promises() ? ofSteps : std::max(ofSteps, 1e-3 * edgeTolerance() * gap);
    }

    Projector projectorOf(std::shared_ptr<const DeviceMatrix> h, const Spectrum& spectrum, const EnergyScale& scale)
    {
        m_outer = spectrum.around(m_occupied);
        if (m_gap) {
            const GapEdges known = scale.eigenvaluesOf(*m_gap);
            const GapEdges both{std::max(m_outer.homo, known.homo), std::min(m_outer.lumo, known.lumo)};
            m_trustsEdges = both.width() > 0.0;
            m_outer = m_trustsEdges ? both : m_outer;
        }
        m_sketchOfH =
            m_stepper.sketchOf(*h, spectrum.width() > 0.0 ? 1.0 / spectrum.width() : 0.0, dropOfSketch(m_gapShare));
        const ExactHamiltonian exact{[&](const Vectors& v) {
                                         const Vectors product =
                                             m_pencil.timesShiftedFock(scale.origin, m_pencil.timesFactor(v));
                                         return m_pencil.timesTransposedFactor(product.scaled(1.0 / scale.unit));
                                     },
                                     [&](const Vectors& v) { return m_pencil.timesMetric(v); }};
        const auto isWorthStopping = [&](const Frontier& frontier) {
            const bool canDoBetter = frontier.showsGap() ? m_trustsEdges : !m_budget.isFinest();
            return frontier.widestGap() * scale.unit <= narrowestGapIn(spectrum, scale) ||
                   (canDoBetter && !frontier.isSample && frontier.widestGap() <= m_outer.width() / 10);
        };
        return purify(m_stepper, {std::move(h), exact}, spectrum, {m_occupied, m_outer, lateWeight(), isWorthStopping});
    }

    static double narrowestGapIn(const Spectrum& spectrum, const EnergyScale& scale)
    {
        return narrowestGap(scale.energyOf(spectrum.lowerBound()), scale.energyOf(spectrum.upperBound()));
    }

    std::optional<IterationOutcome> finish(Projector projector, const Spectrum& spectrum, const EnergyScale& scale)
    {
        const double width = scale.unit * spectrum.width();
        if (projector.end == Projector::End::NarrowGap) {
            learnFrom({scale.energiesOf(projector.frontier.edges), scale.unit * projector.frontier.doubt}, width,
                      narrowestGapIn(spectrum, scale));
            return std::nullopt;
        }
        if (projector.end != Projector::End::Converged) {
            retryOrRefuse({}, width);
            return std::nullopt;
        }
        const DeviceResult sketchOfX = m_stepper.sketchOf(*projector.x.matrix, 1.0, dropOfSketch(lateWeight()));
        const Sketch sketch{m_sketchOfH.matrix.get(), sketchOfX.matrix.get(), {scale.origin, width}};
        DeviceResult density = m_root ? transformedBack(std::move(projector.x)) : std::move(projector.x);
        m_stepper.report("Checking the result");
        const double trace = m_overlap ? m_stepper.innerProduct(*density.matrix, *m_overlap) : density.figures.trace;
        const DensityVerdict verdict =
            checkDensity({density, m_pencil, sketch, m_occupied, trace, scale.energyOf(spectrum.lowerBound()),
                          scale.energyOf(spectrum.upperBound()), scale.energiesOf(m_outer)},
                         effortFor(density), m_stepper.probes());
        if (!(verdict.error <= m_budget.goal())) {
            retryOrRefuse(verdict, width);
            return std::nullopt;
        }
        OrbitalFigures figures{m_stepper.innerProduct(*density.matrix, *m_fock.matrix), trace, {}, {}};
        if (!verdict.edges) {
            figures.homo = scale.energyOf(spectrum.highestSeen());
        } else if (!needsCloseEdges() || verdict.doubtOfEdges <= closeEdges * verdict.edges->width()) {
            figures.homo = verdict.edges->homo;
            figures.lumo = verdict.edges->lumo;
        }
        IterationOutcome outcome = m_stepper.finish(std::move(density), verdict.error);
        outcome.orbitals = figures;
        return outcome;
    }

    DeviceResult transformedBack(DeviceResult x)
    {
        m_stepper.report("Transforming back");
        const double weight =
            lateWeight() * std::sqrt(static_cast<double>(m_occupied) / static_cast<double>(m_stepper.size()));
        m_stepper.take({StepKind::ProjectorTimesZ, x.matrix.get(), m_pencil.root, weight}, x);
        m_stepper.take({StepKind::Density, m_pencil.root, x.matrix.get(), weight, true}, x);
        m_stepper.releaseWorkSpace();
        x = m_stepper.scaled(*x.matrix, 1.0 / m_pencil.scale, weight);
        return m_weights ? weighted(*x.matrix, *m_weights, m_stepper) : std::move(x);
    }

    bool needsCloseEdges() const { return m_budget.goal() <= aimOfCloseEdges; }
    double edgeTolerance() const { return needsCloseEdges() ? 0.96 * closeEdges : 0.15; }

    /// The filter may take as much work as another attempt would. Where none can follow, it may take far more.
    CheckEffort effortFor(const DeviceResult& density) const
    {
        const Index passesPerDegree = m_overlap ? 14 : 2;
        const Index productsPerPass = std::max<Index>(
            density.figures.storedTiles * DeviceVectors::count / edgeOf(density.matrix->layout().tile), 1);
        const Index affordable =
            std::max<Index>(m_stepper.productsOfAttempt() / (passesPerDegree * productsPerPass), 16);
        const bool promises = m_budget.promises();
        return {.goal = m_budget.goal(),
                .proves = promises,
                .edgeTolerance = edgeTolerance(),
                .firstDegree = promises ? affordable / 2 : 64,
                .mostDegree = m_budget.isFinest() || !promises ? std::min<Index>(200 * affordable, 4096) : affordable};
    }

    void learnFrom(const Frontier& frontier, double width, double narrowest)
    {
        const GapEdges& edges = frontier.edges;
        if (frontier.widestGap() <= narrowest) {
            refuseAsGapless(fmt::format(": that and the next both lie at {:.6g}, so the density matrix is not defined; "
                                        "is the number of occupied orbitals right?",
                                        std::abs(edges.middle()) > narrowest ? edges.middle() : 0.0));
        }
        if (frontier.showsGap()) {
            adopt(edges, frontier.doubt, width);
        } else { // The doubt goes with the square of the errors.
            m_budget.tighten(4 * std::sqrt(frontier.doubt / narrowest));
        }
    }

    /// The errors of the next attempt move the edges too.
    void adopt(const GapEdges& edges, double doubt, double width)
    {
        m_gap = m_trustsEdges ? std::optional(edges.widened(doubt + edges.width() / 10)) : std::nullopt;
        m_gapShare = std::min(m_gapShare, edges.width() / width);
    }

    void retryOrRefuse(const DensityVerdict& verdict, double width)
    {
        const bool hasFallenApart = !std::isfinite(verdict.excess);
        const bool blamesEdges = hasFallenApart && m_gap && m_budget.isFinest();
        if (blamesEdges) {
            // Its rounding may have moved them by more than their margin, and then the folds put orbitals on the wrong
            // side.
            m_gap.reset();
            m_trustsEdges = false;
            return;
        }
        if (verdict.edges && std::isfinite(verdict.error)) {
            adopt(*verdict.edges, verdict.doubtOfEdges, width);
        }
        if (m_budget.tighten(verdict.excess)) {
            return;
        }
        const std::string ofOverlap = m_root ? m_root->blame() : "";
        if (hasFallenApart && ofOverlap.empty()) {
            refuseAsUnresolved();
        }
        constexpr double narrowShare = 1e-4;
        const std::string ofGap =
            m_gapShare < narrowShare
                ? fmt::format("the gap above orbital {} is only {:.0e} of the spectrum", m_occupied, m_gapShare)
                : "";
        m_budget.refuse(verdict.error, ofGap + (ofGap.empty() || ofOverlap.empty() ? "" : " and ") + ofOverlap);
    }

    /// No attempt has found a gap, though none has found the two levels to be equal either.
    [[noreturn]] void refuseAsUnresolved() const
    {
        if (!m_budget.promises()) {
            refuseAsGapless(" that survives this threshold; choose a smaller one, or ask for an error");
        }
        refuseAsGapless(m_budget.precision() == Precision::Fp32
                            ? " that fp32 can resolve; choose fp64"
                            : " that fp64 can resolve; is the number of occupied orbitals right?");
    }

    [[noreturn]] void refuseAsGapless(std::string_view details) const
    {
        throw InputError(fmt::format("{} has no gap above orbital {}{}", m_fock.name, m_occupied, details));
    }

    Stepper& m_stepper;
    ErrorBudget& m_budget;
    NamedMatrix m_fock;
    Index m_occupied;
    Pencil m_pencil; ///< Its root is that of the running attempt.
    std::shared_ptr<const DeviceMatrix> m_overlap;
    std::unique_ptr<DeviceMatrix> m_weights; ///< Null unless the iteration runs in a normalised basis.
    DeviceResult m_weightedFock;
    DeviceResult m_sketchOfH; ///< Over the width of its spectrum.
    std::optional<RootFinder> m_root;
    double m_gapShare = likelyGapShare; ///< Of the width of the spectrum.
    std::optional<GapEdges> m_gap;      ///< It holds the edges, as an earlier attempt has found them.
    GapEdges m_outer;                   ///< The same for the running attempt, among the eigenvalues of its H.
    bool m_trustsEdges = true;
};

} // namespace

void validateOccupied(Index occupied, std::string_view nameOfFock, Index orbitals)
{
    if (occupied < 0 || occupied > orbitals) {
        throw InputError(fmt::format("{} has {} orbitals, so {} cannot be occupied", nameOfFock, orbitals, occupied));
    }
}

IterationOutcome densityMatrix(const Device& device, const Orbitals& orbitals, const Aim& aim,
                               const StepWatcher& watcher, const Progress& progress)
{
    validate(aim);
    const MatrixLayout layout = orbitals.fock.matrix->layout();
    validateOccupied(orbitals.occupied, orbitals.fock.name, layout.rows);
    Stepper stepper(device, layout, aim, watcher, progress);
    if (orbitals.occupied == 0) {
        IterationOutcome empty = stepper.finish(stepper.scaled(*orbitals.fock.matrix, 0.0, 1.0), 0.0);
        empty.orbitals.emplace();
        return empty;
    }
    stepper.report("Finding the spectrum");
    return DensitySolver(stepper, orbitals).solve();
}

} // namespace spamm
