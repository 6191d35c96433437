#include "compute/solvers/check/density_check.h"

#include "compute/solvers/check/orbital_count.h"
#include "compute/solvers/check/step_filter.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace spamm {
namespace {

/// Errors in the orthonormal basis count absolutely, since one wrong orbital makes an error of 1. Up to this, the
/// probes count the orbitals exactly, and the terms of second order are bounded.
constexpr double mostOrthonormalError = 0.3;

/// Beyond this, the terms of first order no longer tell the error.
constexpr double mostDistortion = 0.6;

/// From a bound on x − x².
double leastOccupationFor(double defect)
{
    return (1.0 + std::sqrt(std::max(1.0 - 4 * defect, 0.0))) / 2;
}

/// X is D in the orthonormal basis, and Δ its error there.
class DensityCheck {
public:
    DensityCheck(const DensityClaim& claim, const CheckEffort& effort, const Probes& probes)
        : m_claim(claim),
          m_effort(effort),
          m_probes(probes),
          m_d(*claim.density.matrix),
          m_pencil(claim.pencil),
          m_metricFault(claim.pencil.bounds.metricFault),
          m_largestOfInverse(claim.pencil.bounds.largestOfInverse),
          m_duals(dualsOf(probes.gaussian()))
    {
    }

    DensityVerdict verdict()
    {
        const Vectors orbitals = m_d * m_duals;
        const Vectors occupied = orthonormal(orbitals);
        const Vectors defect = orthonormal(defectOf(orbitals));
        m_defect = normOf(defect);
        if (m_effort.proves && !(m_defect <= mostOrthonormalError)) {
            return {.excess = 2 * m_defect / mostOrthonormalError};
        }
        if (!hasRightCount(occupied, defect)) {
            return {};
        }
        measureDistortion(occupied);
        if (const double distortion = m_distortion + m_distanceOfSketch; !(distortion <= mostDistortion)) {
            return {.excess = 4 * distortion / mostDistortion};
        }
        if (m_claim.occupied == m_probes.rows()) {
            return verdictFor(m_defect, normOf(defectOf(m_d * m_probes.gaussian())));
        }
        return verdictAcrossGap();
    }

private:
    double normOf(const Vectors& timesProbes, Columns columns = Columns::All) const
    {
        return timesProbes.normBound(columns, m_effort.proves ? Vectors::sureEnough : 1.0);
    }

    Vectors dualsOf(const Vectors& vectors) const { return m_pencil.timesOverlap(m_pencil.timesFactor(vectors)); }
    Vectors orthonormal(const Vectors& orbitals) const
    {
        return m_pencil.timesTransposedFactor(m_pencil.timesOverlap(orbitals));
    }

    /// From D times some vectors to D·S·D − D times them.
    Vectors defectOf(const Vectors& orbitals) const
    {
        Vectors defect = m_d * m_pencil.timesOverlap(orbitals);
        defect.add(-1.0, orbitals);
        return defect;
    }

    bool hasRightCount(const Vectors& occupied, const Vectors& defect)
    {
        const OrbitalCount count = countOf(m_claim.trace, m_probes.gaussian(), occupied, defect, m_defect);
        const double miss = std::abs(count.value - static_cast<double>(m_claim.occupied));
        m_mostMiscounted = std::floor(miss + count.doubt + 0.1);
        return m_effort.proves ? m_mostMiscounted == 0.0 : miss < 0.5 + count.doubt;
    }

    /// The basis is not quite orthonormal, and the sketch neither quite a projector nor quite D.
    void measureDistortion(const Vectors& occupied)
    {
        const auto less = [](Vectors one, const Vectors& other) {
            one.add(-1.0, other);
            return one;
        };
        const DeviceMatrix& x = *m_claim.sketch.projector;
        const Operator timesDefect = [&](const Vectors& v) {
            const Vectors once = x * v;
            return less(x * once, once);
        };
        const double defect = spectralNormBound(timesDefect, timesDefect(m_probes.gaussian()), m_probes);
        const double leastOccupation = leastOccupationFor(defect);
        m_distortion = (1.0 + m_metricFault) / (leastOccupation * leastOccupation) - 1.0;
        m_distanceOfSketch =
            spectralNormBound([&](const Vectors& v) { return less(orthonormal(m_d * dualsOf(v)), x * v); },
                              less(occupied.copy(), x * m_probes.gaussian()), m_probes, mostDistortion / 10);
        m_leastOccupation = std::max(leastOccupation - m_distanceOfSketch, leastOccupationFor(m_defect));
    }

    /// How far the sketch of H may move a level (Weyl's inequality). The bound is close unless it is below `tiny`.
    double shiftOfLevels(double tiny) const
    {
        const double energy = m_claim.outer.middle();
        const double unit = m_claim.outer.width();
        const Operator timesFault = [&](const Vectors& v) {
            Vectors fault = m_pencil.timesTransposedFactor(m_pencil.timesShiftedFock(energy, m_pencil.timesFactor(v)));
            fault.add(-1.0 / unit, m_claim.sketch.timesShifted(energy, v), 1.0 / unit);
            return fault;
        };
        return unit * (1.0 + m_distortion) *
               spectralNormBound(timesFault, timesFault(m_probes.gaussian()), m_probes, tiny / unit);
    }

    DensityVerdict verdictAcrossGap()
    {
        const double narrowest = narrowestGap(m_claim.lowerBound, m_claim.upperBound);
        double shift = shiftOfLevels(m_claim.outer.width() / 100);
        // The distortion moves an edge by its share of the way from the origin, and the metric by its share of the way
        // from where the shift was measured.
        const auto blurAt = [&](double energy, double origin) {
            return shift + m_distortion * std::abs(energy - origin) +
                   m_metricFault * std::abs(origin - m_claim.outer.middle());
        };
        const auto mostBlurFrom = [&](const GapEdges& origins) { return blurAt(origins.lumo, origins.homo); };
        const auto edgesFrom = [&](const GapEdges& origins) {
            return bandEdgesOf(m_claim.sketch, {origins, m_effort.edgeTolerance, mostBlurFrom(origins), narrowest},
                               m_probes);
        };
        GapEdges origins = m_claim.outer.widened(m_claim.outer.width() / 4);
        BandEdges edges = edgesFrom(origins);
        const double gap = std::abs(edges.seen.width());
        // The rough bound grows with the size of the system.
        if (const double harmless = m_effort.edgeTolerance * gap / 2; shift > harmless) {
            shift = std::min(shift, shiftOfLevels(harmless));
        }
        if (m_distortion * origins.width() > m_effort.edgeTolerance * gap && origins.width() > 4 * gap) {
            origins = edges.seen.widened(m_distortion * origins.width() + gap / 2);
            edges = edgesFrom(origins);
        }
        const double blur = std::max(blurAt(edges.bound.homo, origins.homo), blurAt(edges.bound.lumo, origins.lumo));
        const Bands bands{m_claim.lowerBound, edges.bound.widened(-blur), m_claim.upperBound};
        if (!(edges.seen.width() > narrowest)) {
            return {};
        }
        if (!(bands.gap.width() > edges.seen.width() / 8)) {
            return {.excess = std::max(10 * blur / edges.seen.width(), 5.0)};
        }
        DensityVerdict verdict = verdictByFilters(bands);
        verdict.edges = edges.seen;
        // What the sketch has of the other band pulls an edge inwards, to second order.
        const double leak = std::pow(m_across + m_distanceOfSketch, 2) * (bands.upperBound - bands.lowerBound);
        verdict.doubtOfEdges =
            std::max({bands.gap.homo - edges.seen.homo, edges.seen.lumo - bands.gap.lumo, blur + leak});
        return verdict;
    }

    /// A filter of low degree is cheap and often enough.
    DensityVerdict verdictByFilters(const Bands& bands)
    {
        const double resolving = StepFilter::resolvingDegree(bands);
        if (m_pencil.overlap) {
            const double largestOfD = m_pencil.bounds.isWellConditioned
                                          ? m_largestOfInverse
                                          : largestEigenvalueBound(operatorOf(m_d), m_probes);
            m_gainAcrossGap = std::min(m_largestOfInverse, std::sqrt(2 * m_largestOfInverse * largestOfD));
            m_duals.add({0.0, 1.0}, m_probes.gaussian(), {1.0, 0.0});
        }
        // The ripple matters only as far as the overlap can magnify it.
        const double rootOfRows = std::sqrt(static_cast<double>(m_probes.rows()));
        const double useful =
            resolving * (3.0 + std::log(std::max(m_gainAcrossGap * rootOfRows / m_claim.density.figures.norm, 1.0)));
        const double most = std::min(useful, static_cast<double>(m_effort.mostDegree));
        double degree = std::min(resolving, static_cast<double>(m_effort.firstDegree));
        for (std::optional<double> firstExcess;;) {
            const StepFilter filter(bands, static_cast<Index>(std::ceil(degree)));
            DensityVerdict verdict = verdictBy(filter, bands);
            firstExcess = verdict.firstExcess = firstExcess.value_or(verdict.excess);
            const double overstatement = filter.mostRise() / filter.leastRise() * m_magnification;
            const double next = std::min(std::ceil(degree) * std::max(2.0, 1.3 * verdict.excess), most);
            // Near an end of the spectrum, the rise over a narrow gap grows with the square of the degree.
            const double mostGain = degree < resolving && next < resolving ? std::pow(next / degree, 2) : INFINITY;
            if (verdict.excess <= 1.0 || next < 1.5 * degree || verdict.excess > std::min(overstatement, mostGain)) {
                return verdict;
            }
            degree = next;
        }
    }

    /// By S⁻¹·F − energy·I. S takes a pass of its own only for an energy far from the others, which would cost digits.
    Operator shiftedTo(double energy, const Bands& bands) const
    {
        const double inFock = std::abs(energy) > bands.upperBound - bands.lowerBound ? energy : 0.0;
        return [=, this](const Vectors& orbitals) {
            Vectors product = m_pencil.overOverlap(m_pencil.timesShiftedFock(inFock, orbitals));
            product.add(inFock - energy, orbitals);
            return product;
        };
    }

    /// Between two occupied orbitals X² − X is Δ, and between two empty ones −Δ. Across the gap, (I − X)²·f·X² is one
    /// block of Δ times the rise of the filter f, and the squares leave nothing of the first order within the bands.
    /// With an overlap, the first half of the probes measures in the orthonormal basis, and the second in the given
    /// one.
    DensityVerdict verdictBy(const StepFilter& filter, const Bands& bands)
    {
        const Vectors once = m_d * m_duals;
        const Vectors twice = m_d * m_pencil.timesOverlap(once);
        Vectors leak = filter.of(shiftedTo(bands.gap.middle(), bands), twice);
        leak.addProduct(-1.0, m_d, m_pencil.timesOverlap(leak));
        leak.addProduct(-1.0, m_d, m_pencil.timesOverlap(leak));

        const double fading = m_effort.proves ? std::pow(m_leastOccupation, 4) : 1.0;
        const double leastRise = filter.leastRise() * fading;
        const double size = normOf(orthonormal(leak), m_pencil.overlap ? Columns::FirstHalf : Columns::All);
        m_across = size / leastRise;
        const double orthonormalError = std::hypot(m_defect, std::numbers::sqrt2 * m_across);
        if (!m_pencil.overlap) {
            return verdictFor(orthonormalError, orthonormalError);
        }
        // D's error is half of that within the bands plus one block, and the transpose of this sum. The rise is taken
        // to be the same everywhere. A proof adds what that misses at its worst, and lets the two blocks coincide.
        const double spread = (1.0 / leastRise - fading / filter.mostRise()) / 2;
        Vectors half = twice.scaled(0.5);
        half.add(-0.5, once);
        half.addProduct(2.0, m_d, m_pencil.timesOverlap(half), -1.0);
        half.add(m_effort.proves ? spread - 1.0 / leastRise : -1.0 / (std::numbers::sqrt2 * leastRise), leak);
        const double found = 2 * normOf(half, Columns::SecondHalf);
        const double missed = m_effort.proves ? m_gainAcrossGap * spread * std::numbers::sqrt2 * size : 0.0;
        m_magnification = 1.0 + missed / found;
        return verdictFor(orthonormalError, found + missed);
    }

    /// From the norm of Δ and that of D's error, both to first order.
    DensityVerdict verdictFor(double orthonormalError, double firstOrder) const
    {
        const double secondOrder = 3 * orthonormalError * orthonormalError + m_metricFault * m_metricFault;
        const double least = std::min(firstOrder, m_largestOfInverse * orthonormalError);
        const double error = m_effort.proves ? least + m_largestOfInverse * secondOrder
                                             : std::hypot(least * (1.0 + m_distortion),
                                                          m_largestOfInverse * std::sqrt(m_mostMiscounted));
        if (m_effort.proves && !(orthonormalError <= mostOrthonormalError)) {
            const double allowed = m_effort.goal * m_claim.density.figures.norm;
            return {.excess = orthonormalError * std::max(1.0 / mostOrthonormalError, m_gainAcrossGap / allowed)};
        }
        return {relativeBound(error, m_claim.density),
                error / m_claim.density.figures.norm * (1.0 + m_effort.goal) / m_effort.goal};
    }

    const DensityClaim& m_claim;
    const CheckEffort& m_effort;
    const Probes& m_probes;
    const DeviceMatrix& m_d;
    const Pencil& m_pencil;
    double m_metricFault;
    double m_largestOfInverse;
    Vectors m_duals;                ///< What D multiplies in order to probe X: S·Z·G.
    double m_defect = 0.0;          ///< ‖X² − X‖
    double m_leastOccupation = 1.0; ///< No eigenvalue of X is further from both 0 and 1 than this is from 1.
    double m_distortion = 0.0;      ///< Relative, of the energies in a band.
    double m_mostMiscounted = 0.0;
    double m_distanceOfSketch = 0.0; ///< From X, in the spectral norm.
    double m_across = 0.0;           ///< The norm of one block of Δ across the gap.

    double m_gainAcrossGap = 1.0; ///< The most that an error across the gap grows on its way to the given basis.
    double m_magnification = 1.0; ///< Of the last filter's bound, by that worst case.
};

} // namespace

double narrowestGap(double lowerBound, double upperBound)
{
    return 1e-12 * (upperBound - lowerBound) + 4e-15 * std::max(std::abs(lowerBound), std::abs(upperBound));
}

DensityVerdict checkDensity(const DensityClaim& claim, const CheckEffort& effort, const Probes& probes)
{
    return DensityCheck(claim, effort, probes).verdict();
}

} // namespace spamm
