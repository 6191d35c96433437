#include "compute/solvers/ground_state/ground_state.h"

#include "compute/solvers/check/density_check.h"
#include "compute/solvers/ground_state/mending.h"
#include "compute/solvers/ground_state/polishing.h"
#include "compute/solvers/ground_state/purification.h"

#include <fmt/format.h>

#include <cmath>

namespace spamm {
namespace {

/// Until something is known of it: that of water, without core levels.
constexpr double likelyGapShare = 0.25;

/// At this aim and below, the HOMO and the LUMO are promised to within this share of the gap.
constexpr double aimOfCloseEdges = 1e-5;
constexpr double closeEdges = 0.05;

constexpr std::string_view remedyForNoGap =
    "is the number of occupied orbitals right? For a metal or an open shell, give a temperature";

[[noreturn]] void refuseAsGapless(std::string_view nameOfFock, Index occupied, std::string_view details)
{
    throw InputError(fmt::format("{} has no gap above orbital {}{}", nameOfFock, occupied, details));
}

/// Each attempt returns none where another is to follow, and throws InputError where none can succeed.
class GroundState {
public:
    GroundState(const DensityJob& job, Index occupied)
        : m_stepper(job.stepper),
          m_budget(job.stepper.budget()),
          m_basis(job.basis),
          m_fock(job.fock),
          m_lesson(job.lesson),
          m_occupied(occupied),
          m_gapShare(job.lesson.gapShare.value_or(likelyGapShare)),
          m_inherited(job.lesson.gap)
    {
        if (m_lesson.strictness && m_lesson.gapShare) {
            m_budget.adopt(*m_lesson.strictness);
        }
        // The check counts the orbitals, so the error has to stay below that of a single wrong one.
        m_budget.limitError(0.5 / std::sqrt(static_cast<double>(m_occupied)));
    }

    std::optional<FoundDensity> attempt()
    {
        const double planned = m_gapShare;
        // Its X is of use only while the factor is refined, and not made anew.
        NearMiss miss = std::exchange(m_nearMiss, {});
        if (!m_basis.startAttempt(m_stepper, planned)) {
            return std::nullopt;
        }
        const std::optional<GapEdges>& likely = m_gap ? m_gap : m_inherited;
        auto [h, scale] =
            m_basis.orthogonal(m_stepper, m_fock, likely ? std::optional(likely->middle()) : std::nullopt, planned);
        const Spectrum spectrum = spectrumOf(*h);
        if (m_basis.overlap() && (!m_budget.keepsPrecisionFor(m_basis.growth() / m_gapShare) ||
                                  (m_budget.promises() && 4 * m_gapShare < planned))) {
            return std::nullopt;
        }
        return finish(projectorOf(std::move(h), spectrum, scale, std::move(miss)), spectrum, scale, planned);
    }

private:
    Pencil pencil() const { return m_basis.pencilOf(*m_fock.matrix); }

    /// The narrower the gap, the more products a close bound saves.
    Spectrum spectrumOf(const DeviceMatrix& h)
    {
        const double margin = std::clamp(100 * m_gapShare, 1e-4, 0.1);
        const std::optional<Spectrum> quick = m_basis.overlap() ? std::nullopt : m_stepper.spectrumBySketch(h, margin);
        const Spectrum spectrum = quick ? *quick : Spectrum(h, m_stepper.probes(), margin);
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

    Projector projectorOf(std::shared_ptr<const DeviceMatrix> h, const Spectrum& spectrum, const EnergyScale& scale,
                          NearMiss miss)
    {
        m_outer = spectrum.around(m_occupied);
        if (m_gap) {
            const GapEdges known = scale.eigenvaluesOf(*m_gap);
            const GapEdges both{std::max(m_outer.homo, known.homo), std::min(m_outer.lumo, known.lumo)};
            m_trustsEdges = both.width() > 0.0;
            m_outer = m_trustsEdges ? both : m_outer;
        }
        const GapEdges folded = withInherited(m_outer, spectrum, scale);
        // Few pairs of orbitals are as close as the true edges, so the thresholds go by the estimate from the spectrum.
        const double slack = m_inherited ? m_outer.width() / folded.width() : 1.0;
        m_sketchOfH =
            m_stepper.sketchOf(*h, spectrum.width() > 0.0 ? 1.0 / spectrum.width() : 0.0, dropOfSketch(m_gapShare));
        if (miss.x.matrix) {
            const double share = std::sqrt(occupiedShare());
            return {.x = mended(m_stepper, std::move(miss), std::move(h), scale,
                                {m_gapShare * share, lateWeight() * share})};
        }
        const ExactHamiltonian exact{[&](const Vectors& v) {
                                         const Pencil given = pencil();
                                         const Vectors product =
                                             given.timesShiftedFock(scale.origin, given.timesFactor(v));
                                         return given.timesTransposedFactor(product.scaled(1.0 / scale.unit));
                                     },
                                     [&](const Vectors& v) { return pencil().timesMetric(v); }};
        const auto isWorthStopping = [&](const Frontier& frontier) {
            const bool canDoBetter = frontier.showsGap() ? m_trustsEdges : !m_budget.isFinest();
            return frontier.widestGap() * scale.unit <= narrowestGapIn(spectrum, scale) ||
                   (canDoBetter && !frontier.isSample && frontier.widestGap() <= m_outer.width() / 10);
        };
        return purify(m_stepper, {std::move(h), exact}, spectrum,
                      {m_occupied, folded, lateWeight(), slack, isWorthStopping});
    }

    static GapEdges endsOf(const Spectrum& spectrum, const EnergyScale& scale)
    {
        return scale.energiesOf({spectrum.lowestSeen(), spectrum.highestSeen()});
    }

    /// The gap of an earlier F saves steps. The check never relies on it.
    GapEdges withInherited(const GapEdges& outer, const Spectrum& spectrum, const EnergyScale& scale)
    {
        if (m_inherited && m_lesson.gapShare) {
            const GapEdges ends = endsOf(spectrum, scale);
            const double moved =
                std::max(std::abs(ends.homo - m_lesson.ends.homo), std::abs(ends.lumo - m_lesson.ends.lumo));
            m_inherited = m_inherited->widened(moved);
        }
        const GapEdges likely =
            m_inherited ? scale.eigenvaluesOf(m_inherited->widened(m_inherited->width() / 4)) : outer;
        const GapEdges both{std::max(outer.homo, likely.homo), std::min(outer.lumo, likely.lumo)};
        if (both.width() <= 0.0 || both.width() >= outer.width()) {
            m_inherited.reset();
        }
        return m_inherited ? both : outer;
    }

    static double narrowestGapIn(const Spectrum& spectrum, const EnergyScale& scale)
    {
        return narrowestGap(scale.energyOf(spectrum.lowerBound()), scale.energyOf(spectrum.upperBound()));
    }

    std::optional<FoundDensity> finish(Projector projector, const Spectrum& spectrum, const EnergyScale& scale,
                                       double planned)
    {
        const bool hasInherited = std::exchange(m_inherited, std::nullopt).has_value();
        if (hasInherited && projector.end != Projector::End::Converged) {
            return std::nullopt;
        }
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
        DeviceResult density =
            m_basis.transformedBack(m_stepper, projector.x, lateWeight() * std::sqrt(occupiedShare()));
        density = polished(std::move(density), lateWeight(), m_basis, m_stepper);
        m_stepper.report("Checking the result");
        const double trace = m_basis.traceOf(density, m_stepper);
        const DensityVerdict verdict =
            checkDensity({density, pencil(), sketch, m_occupied, trace, scale.energyOf(spectrum.lowerBound()),
                          scale.energyOf(spectrum.upperBound()), scale.energiesOf(m_outer)},
                         effortFor(density), m_stepper.probes());
        if (!(verdict.error <= m_budget.goal())) {
            keepForMending(std::move(m_basis.overlap() ? projector.x : density), verdict,
                           scale.energiesOf({spectrum.lowerBound(), spectrum.upperBound()}));
            if (!hasInherited || std::isfinite(verdict.excess)) {
                retryOrRefuse(verdict, width);
            }
            return std::nullopt;
        }
        OrbitalFigures figures{m_stepper.innerProduct(*density.matrix, *m_fock.matrix), trace, {}, {}};
        if (!verdict.edges) {
            figures.homo = scale.energyOf(spectrum.highestSeen());
        } else if (!needsCloseEdges() || verdict.doubtOfEdges <= closeEdges * verdict.edges->width()) {
            figures.homo = verdict.edges->homo;
            figures.lumo = verdict.edges->lumo;
        }
        m_lesson = {m_budget.strictnessAfter(verdict.firstExcess), planned, verdict.edges, endsOf(spectrum, scale)};
        FoundDensity found{std::move(density), verdict.error, figures};
        if (verdict.edges) {
            found.figures.potential = verdict.edges->middle();
            found.clearance = verdict.edges->widened(-verdict.doubtOfEdges);
        }
        return found;
    }

    /// Only after the first miss. A second shows that the errors are not what the steps make of them.
    void keepForMending(DeviceResult x, const DensityVerdict& verdict, const GapEdges& bounds)
    {
        if (verdict.edges && std::isfinite(verdict.error) && m_budget.promises() && !m_budget.hasMissed()) {
            NearMiss miss{std::move(x),
                          {bounds.homo, verdict.edges->widened(-verdict.doubtOfEdges), bounds.lumo},
                          verdict.excess};
            m_nearMiss = miss.isWorthMending() ? std::move(miss) : NearMiss{};
        }
    }

    double occupiedShare() const { return static_cast<double>(m_occupied) / static_cast<double>(m_stepper.size()); }
    bool needsCloseEdges() const { return m_budget.goal() <= aimOfCloseEdges; }
    double edgeTolerance() const { return needsCloseEdges() ? 0.96 * closeEdges : 0.15; }

    /// The filter may take as much work as another attempt would. Where none can follow, it may take far more.
    CheckEffort effortFor(const DeviceResult& density) const
    {
        const Index passesPerDegree = m_basis.overlap() ? 14 : 2;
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
            refuseAsDegenerate(m_fock.name, m_occupied, std::abs(edges.middle()) > narrowest ? edges.middle() : 0.0);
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
        constexpr double nearMiss = 5.0;
        if (verdict.edges && verdict.excess < nearMiss && !m_budget.hasMissed()) {
            m_inherited = verdict.edges;
            m_lesson.gapShare.reset();
        } else if (verdict.edges && std::isfinite(verdict.error)) {
            adopt(*verdict.edges, verdict.doubtOfEdges, width);
        }
        if (m_budget.tighten(verdict.excess)) {
            return;
        }
        const std::string ofOverlap = m_basis.blame();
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
            refuseAsGapless(m_fock.name, m_occupied,
                            " that survives this threshold; choose a smaller one, or ask for an error");
        }
        refuseAsGapless(m_fock.name, m_occupied,
                        m_budget.precision() == Precision::Fp32
                            ? std::string(" that fp32 can resolve; choose fp64")
                            : fmt::format(" that fp64 can resolve; {}", remedyForNoGap));
    }

    Stepper& m_stepper;
    ErrorBudget& m_budget;
    Basis& m_basis;
    NamedMatrix m_fock;
    Lesson& m_lesson;
    Index m_occupied;
    DeviceResult m_sketchOfH;            ///< Over the width of its spectrum.
    double m_gapShare;                   ///< Of the width of the spectrum.
    std::optional<GapEdges> m_inherited; ///< The gap of an earlier F, until an attempt has tried it.
    std::optional<GapEdges> m_gap;       ///< It holds the edges, as an earlier attempt has found them.
    GapEdges m_outer;                    ///< The same for the running attempt, among the eigenvalues of its H.
    NearMiss m_nearMiss;
    bool m_trustsEdges = true;
};

} // namespace

FoundDensity groundState(const DensityJob& job, Index occupied)
{
    GroundState state(job, occupied);
    for (;;) {
        if (std::optional<FoundDensity> found = state.attempt()) {
            return std::move(*found);
        }
    }
}

FoundDensity emptyState(const DensityJob& job)
{
    return {job.stepper.scaled(*job.fock.matrix, 0.0, 1.0), 0.0, {}};
}

void refuseAsDegenerate(std::string_view nameOfFock, Index occupied, double energy)
{
    refuseAsGapless(nameOfFock, occupied,
                    fmt::format(": that and the next both lie at {:.6g}, so the density matrix is not defined; {}",
                                energy, remedyForNoGap));
}

} // namespace spamm
