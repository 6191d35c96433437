#include "compute/solvers/ground_state/purification.h"

#include "compute/solvers/check/orbital_count.h"
#include "compute/solvers/fold.h"

#include <fmt/format.h>

#include <algorithm>

namespace spamm {
namespace {

/// Each widens a narrow gap by nearly a quarter or more, so these resolve the narrowest one.
constexpr std::size_t mostSteps = 160;

/// For ‖X − X²‖, while it still falls. The last orbitals to settle are those at the gap, and the check cannot tell
/// their energies until they have.
constexpr double mostLag = 0.02;

double traceOfDefect(const ResultFigures& x)
{
    return x.trace - x.norm * x.norm;
}

/// Numbers near 0 have more digits to spare than those near 1. So if the gap is at the very bottom of the spectrum, as
/// in an uncontracted basis, X is the projector on the empty orbitals until the end.
bool needsComplement(const Spectrum& spectrum, const GapEdges& outer)
{
    return outer.lumo - spectrum.lowerBound() < spectrum.width() / 100;
}

/// It takes the highest eigenvalues of X to 1. `homo` stands for the lowest of those, also in the complement.
class Purification {
public:
    Purification(Stepper& stepper, Hamiltonian h, const Spectrum& spectrum, const Occupation& occupation)
        : m_stepper(stepper),
          m_occupation(occupation),
          m_isComplement(needsComplement(spectrum, occupation.outer)),
          m_origin(m_isComplement ? spectrum.lowerBound() : spectrum.upperBound()),
          m_span(m_isComplement ? spectrum.width() : -spectrum.width()),
          m_exact(std::move(h.exact)),
          m_occupied(static_cast<double>(occupation.occupied)),
          m_rank(m_isComplement ? size() - m_occupied : m_occupied),
          m_homo(std::max(placeOf(occupation.outer.homo), placeOf(occupation.outer.lumo))),
          m_lumo(std::min(placeOf(occupation.outer.homo), placeOf(occupation.outer.lumo)))
    {
        stepper.combine({.first = {h.matrix.get(), 1.0 / m_span}, .identity = placeOf(0.0), .isSymmetric = true},
                        weight(), m_x);
    }

    Projector run() &&
    {
        for (; m_folds.size() < mostSteps; stepOrExplain()) {
            m_stepper.report("Purifying");
            m_defects.push_back(traceOfDefect(m_x.figures));
            if (!(m_defects.back() > -std::max(1.0, m_occupied / 10))) {
                return {Projector::End::Diverged};
            }
            if (const std::optional<Frontier> frontier = narrowGap()) {
                return {Projector::End::NarrowGap, {}, *frontier};
            }
            if (hasConverged()) {
                if (m_isComplement) {
                    m_stepper.combine({.first = {m_x.matrix.get(), -1.0}, .identity = 1.0, .isSymmetric = true},
                                      weight(), m_spare);
                }
                return {Projector::End::Converged, std::move(m_isComplement ? m_spare : m_x)};
            }
        }
        return {Projector::End::Unresolved};
    }

private:
    double size() const { return static_cast<double>(m_stepper.size()); }
    double placeOf(double energy) const { return (energy - m_origin) / m_span; }

    /// An error turns the occupied space by its size over the present gap.
    double weight() const { return std::min(presentGap(), m_occupation.mostWeight) * std::sqrt(m_occupied / size()); }

    /// The outer edges reach 0 and 1 before the true ones do. Until X − X² shows that those have followed, the gap is
    /// taken to be narrower, by up to a half.
    double presentGap() const
    {
        const double lag =
            m_defects.empty() ? 1.0 : std::abs(m_defects.back()) / std::min(m_occupied, size() - m_occupied);
        return std::min(m_occupation.slack * (m_homo - m_lumo), 1.0) * std::max(0.5, 1.0 / (1.0 + 200.0 * lag));
    }

    /// For X − X². The skipped products of the last two steps alone leave about two thirds of this.
    double closeEnough() const
    {
        return 1.5 * m_stepper.budget().closeEnough(m_occupation.mostWeight) * std::sqrt(m_occupied);
    }

    /// The energies of the orbitals that the steps so far have not settled.
    GapEdges unsettled() const
    {
        const double low = unfolded(m_folds, settledDistance);
        const double high = unfolded(m_folds, 1.0 - settledDistance);
        const auto [lowest, highest] = std::minmax({m_origin + low * m_span, m_origin + high * m_span});
        return {lowest, highest};
    }

    /// The steps would long have resolved a gap of the expected width.
    bool isOverdue() const { return unsettled().width() < m_occupation.outer.width() / 30; }

    /// Looks every few steps, once few orbitals are unsettled or their number has ceased to fall.
    std::optional<Frontier> narrowGap()
    {
        constexpr std::size_t pause = 3;
        constexpr std::size_t lookBack = 6;
        const std::size_t steps = m_folds.size();
        const double defect = m_defects.back();
        if (steps < m_nextLook || defect < 2 * settledDistance || !isOverdue() ||
            (defect > 2.0 && (steps < lookBack || defect < 0.7 * m_defects[steps - lookBack]))) {
            return std::nullopt;
        }
        m_nextLook = steps + pause;
        // The frontier takes X to occupy the lowest energies.
        const double sign = m_isComplement ? -1.0 : 1.0;
        const auto oriented = [&](const GapEdges& edges) {
            return m_isComplement ? GapEdges{-edges.lumo, -edges.homo} : edges;
        };
        std::optional<Frontier> frontier =
            frontierOf(m_x, std::llround(m_rank),
                       {[&](const Vectors& v) { return m_exact.times(v).scaled(sign); }, m_exact.timesMetric},
                       oriented(unsettled()), m_stepper.probes());
        if (frontier) {
            frontier->edges = oriented(frontier->edges);
        }
        return frontier && m_occupation.isWorthStopping(*frontier) ? frontier : std::nullopt;
    }

    void stepOrExplain()
    {
        try {
            step();
        } catch (const MemoryError& error) {
            if (!isOverdue()) {
                throw;
            }
            throw MemoryError(
                fmt::format("there is no gap above orbital {} that is wider than {:.0e} of the spectrum, so "
                            "the density matrix hardly decays: {}",
                            m_occupation.occupied, unsettled().width() / std::abs(m_span), error.what()));
        }
    }

    void step()
    {
        const ResultFigures& figures = m_x.figures;
        const auto missOf = [&](const Fold& fold) { return std::abs(fold.traceAfter(figures, size()) - m_rank); };
        Fold fold = std::ranges::min(Fold::square(m_lumo), Fold::reflected(m_homo), {}, missOf);
        // A wide fold can bring the trace nearer while it pushes the gap to an end. The edges know better where both
        // lie beyond the points that two unlike steps leave in place.
        constexpr double turningPoint = 0.382;
        if (m_homo < turningPoint || m_lumo > 1.0 - turningPoint) {
            fold = m_homo < turningPoint ? Fold::reflected(m_homo) : Fold::square(m_lumo);
        }
        // Near the end the trace is mostly noise, and the same polynomial again would double the noise on one side.
        // Only noise makes the defect negative, and in a large system it does so while X − X² is still falling.
        if (!m_folds.empty() && !m_lags.empty() && (m_lags.back() <= 4 * closeEnough() || m_defects.back() < 0.0)) {
            fold = m_folds.back().isReflected() ? Fold::square(m_lumo) : Fold::reflected(m_homo);
        }
        m_folds.push_back(fold);
        m_homo = fold(m_homo);
        m_lumo = fold(m_lumo);
        const DeviceMatrix* x = m_x.matrix.get();
        m_stepper.take(fold.planFor(*x, weight()), m_spare,
                       [this](const ResultFigures& next) { return std::abs(traceOfDefect(next)) / m_occupied; });
        std::swap(m_x, m_spare);
    }

    bool hasConverged()
    {
        const double late = std::max(0.01 * std::min(m_occupied, size() - m_occupied), 0.05);
        if (m_defects.back() > late || std::abs(m_x.figures.trace - m_rank) > std::max(0.5, late)) {
            m_lags.clear();
            return false;
        }
        const Vectors& g = m_stepper.probes().gaussian();
        const Vectors once = *m_x.matrix * g;
        Vectors defect = *m_x.matrix * once;
        defect.add(-1.0, once);
        const double lag = defect.norm();
        // A level that is alone in the gap may have all but settled on the wrong side, and only the count shows that.
        const OrbitalCount count = countOf(m_x.figures.trace, g, once, defect, lag);
        if (std::abs(count.value - m_rank) > 0.5 + count.doubt) {
            m_lags.clear();
            return false;
        }
        m_lags.push_back(lag);
        return lag <= std::min(closeEnough(), mostLag) || hasNoiseTakenOver();
    }

    /// Two unlike plain steps square X − X², up to a factor (Kruchinina, Rudberg and Rubensson, 2016). Once they no
    /// longer halve one that is small, further steps only add errors.
    bool hasNoiseTakenOver() const
    {
        if (m_lags.size() < 3) {
            return false;
        }
        const Fold& last = m_folds.back();
        const Fold& before = m_folds[m_folds.size() - 2];
        const double now = m_lags.back();
        const double earlier = m_lags[m_lags.size() - 3];
        if (now > mostLag && now < 0.7 * earlier) {
            return false;
        }
        const bool hasStalled = last.isPlain() && before.isPlain() && last.isReflected() != before.isReflected() &&
                                m_defects.back() >= 4.5 * std::pow(m_defects[m_defects.size() - 3], 2);
        return m_defects.back() <= 0.0 ? now > earlier / 30
                                       : hasStalled || (now > earlier / 2 && now * now < 0.01 * m_defects.back());
    }

    Stepper& m_stepper;
    const Occupation& m_occupation;
    bool m_isComplement;
    double m_origin; ///< The energy whose eigenvalue in the first X is 0,
    double m_span;   ///< and the way from there to that whose eigenvalue is 1.
    ExactHamiltonian m_exact;
    double m_occupied;
    double m_rank; ///< Of the final X.
    double m_homo; ///< Where the outer edges are among the eigenvalues of X.
    double m_lumo;
    DeviceResult m_x;
    DeviceResult m_spare;
    std::vector<Fold> m_folds;
    std::vector<double> m_defects; ///< trace(X − X²) before each step.
    std::vector<double> m_lags;    ///< ‖X − X²‖ before the last steps.
    std::size_t m_nextLook = 0;
};

} // namespace

Projector purify(Stepper& stepper, Hamiltonian h, const Spectrum& spectrum, const Occupation& occupation)
{
    if (occupation.occupied == stepper.size()) {
        Projector all;
        stepper.combine({.first = {h.matrix.get(), 0.0}, .identity = 1.0}, 0.0, all.x);
        return all;
    }
    if (!(spectrum.width() > 0.0)) {
        return {Projector::End::Unresolved};
    }
    Purification purification(stepper, std::move(h), spectrum, occupation);
    return std::move(purification).run();
}

} // namespace spamm
