#include "compute/algorithms/density_check.h"

#include "compute/algorithms/band_edges.h"
#include "compute/algorithms/orbital_count.h"
#include "compute/algorithms/step_filter.h"

#include <algorithm>
#include <cmath>

namespace spamm {
namespace {

/// Errors in the orthonormal basis count absolutely, since one wrong orbital makes an error of 1. Up to this, the
/// probes count the orbitals exactly, and the terms of second order are bounded.
constexpr double mostOrthonormalError = 0.3;

/// Beyond this, the terms of first order no longer tell the error.
constexpr double mostDistortion = 0.6;

/// X is D in the orthonormal basis, and Δ its error there.
class DensityCheck {
public:
    DensityCheck(const DensityClaim& claim, const CheckEffort& effort, const Probes& probes)
        : m_claim(claim),
          m_effort(effort),
          m_probes(probes),
          m_d(*claim.density.matrix),
          m_pencil(claim.pencil),
          m_duals(dualsOf(probes.gaussian()))
    {
    }

    DensityVerdict verdict()
    {
        const Vectors orbitals = m_d * m_duals;
        const Vectors occupied = orthonormal(orbitals.copy());
        const Vectors defect = orthonormal(defectOf(orbitals));
        m_defect = normOf(defect);
        if (m_effort.proves && !(m_defect <= mostOrthonormalError)) {
            return {.excess = 2 * m_defect / mostOrthonormalError};
        }
        if (!hasRightCount(occupied, defect)) {
            return {};
        }
        measureDistortion(defect);
        if (!(m_distortion <= mostDistortion)) {
            return {.excess = 4 * m_distortion / mostDistortion};
        }
        if (m_pencil.overlap) {
            m_largestOfInverse = largestEigenvalueBound(
                [&](const Vectors& v) { return m_pencil.timesFactor(m_pencil.timesTransposedFactor(v.copy())); },
                m_probes);
        }
        if (m_claim.occupied == m_probes.rows()) {
            return verdictFor(m_defect, normOf(defectOf(m_d * m_probes.gaussian())));
        }
        return verdictAcrossGap(occupied);
    }

private:
    double normOf(const Vectors& timesProbes, Columns columns = Columns::All) const
    {
        return timesProbes.normBound(columns, m_effort.proves ? Vectors::sureEnough : 1.0);
    }

    Vectors dualsOf(const Vectors& vectors) const
    {
        return m_pencil.timesOverlap(m_pencil.timesFactor(vectors.copy()));
    }
    Vectors orthonormal(Vectors orbitals) const
    {
        return m_pencil.timesTransposedFactor(m_pencil.timesOverlap(std::move(orbitals)));
    }

    /// From D times some vectors to D·S·D − D times them.
    Vectors defectOf(const Vectors& orbitals) const
    {
        Vectors defect = m_d * m_pencil.timesOverlap(orbitals.copy());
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

    /// Neither is D an exact projector, nor the basis quite orthonormal.
    void measureDistortion(const Vectors& defect)
    {
        if (m_pencil.overlap) {
            const auto timesFault = [&](const Vectors& vectors) {
                Vectors fault = m_pencil.timesMetric(vectors);
                fault.add(-1.0, vectors);
                return fault;
            };
            m_metricFault = spectralNormBound(timesFault, timesFault(m_probes.gaussian()), m_probes);
        }
        const double largestDefect = spectralNormBound(
            [&](const Vectors& vectors) { return orthonormal(defectOf(m_d * dualsOf(vectors))); }, defect, m_probes);
        const double leastOccupation = (1.0 + std::sqrt(std::max(1.0 - 4 * largestDefect, 0.0))) / 2;
        m_distortion = (1.0 + m_metricFault) / (leastOccupation * leastOccupation) - 1.0;
    }

    DensityVerdict verdictAcrossGap(const Vectors& occupied)
    {
        const double narrowest = narrowestGap(m_claim.lowerBound, m_claim.upperBound);
        const auto widened = [](const GapEdges& edges, double by) {
            return GapEdges{edges.homo - by, edges.lumo + by};
        };
        const auto edgesFrom = [&](const GapEdges& origins) {
            return bandEdgesOf(m_d, m_pencil, {origins, m_effort.edgeTolerance, narrowest}, occupied, m_probes);
        };
        // The distortion moves each edge by its share of the way from the origin. Where that blurs the gap, a second
        // search starts from nearer origins.
        GapEdges origins = widened(m_claim.outer, m_claim.outer.width() / 4);
        BandEdges edges = edgesFrom(origins);
        const double gap = std::abs(edges.seen.width());
        if (m_distortion * origins.width() > gap / 3 && origins.width() > 3 * gap) {
            origins = widened(edges.seen, m_distortion * origins.width() / 2 + gap);
            edges = edgesFrom(origins);
        }
        const double blur = m_distortion * origins.width();
        const Bands bands{m_claim.lowerBound,
                          {edges.bound.homo + m_distortion * std::abs(edges.bound.homo - origins.homo),
                           edges.bound.lumo - m_distortion * std::abs(origins.lumo - edges.bound.lumo)},
                          m_claim.upperBound};
        if (!(edges.seen.width() > narrowest)) {
            return {};
        }
        if (!(bands.gap.width() > edges.seen.width() / 8)) {
            return {.excess = std::max(10 * blur / edges.seen.width(), 5.0)};
        }
        DensityVerdict verdict = verdictByFilters(bands);
        verdict.edges = edges.seen;
        // What D has of the other band pulls an edge inwards, to second order.
        verdict.doubtOfEdges =
            std::max({bands.gap.homo - edges.seen.homo, edges.seen.lumo - bands.gap.lumo, blur + m_leakedEnergy});
        return verdict;
    }

    /// A filter of low degree is cheap and often enough.
    DensityVerdict verdictByFilters(const Bands& bands)
    {
        const double resolving = StepFilter::resolvingDegree(bands);
        if (m_pencil.overlap) {
            const double largestOfD = largestEigenvalueBound(operatorOf(m_d), m_probes);
            m_gainAcrossGap = std::min(m_largestOfInverse, std::sqrt(2 * m_largestOfInverse * largestOfD));
            m_duals.add({0.0, 1.0}, m_probes.gaussian(), {1.0, 0.0});
        }
        // The ripple matters only as far as the overlap can magnify it.
        const double rootOfRows = std::sqrt(static_cast<double>(m_probes.rows()));
        const double useful =
            resolving * (3.0 + std::log(std::max(m_gainAcrossGap * rootOfRows / m_claim.density.figures.norm, 1.0)));
        const double most = std::min(useful, static_cast<double>(m_effort.mostDegree));
        double degree = std::min(resolving, static_cast<double>(m_effort.firstDegree));
        for (;;) {
            const StepFilter filter(bands, static_cast<Index>(std::ceil(degree)));
            const DensityVerdict verdict = verdictBy(filter, bands);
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

    /// Between two occupied orbitals X² − X is Δ, and between two empty ones −Δ. Across the gap, the commutator with
    /// the filter is Δ times the filter's rise. With an overlap, the first half of the probes measures in the
    /// orthonormal basis, and the second in the given one.
    DensityVerdict verdictBy(const StepFilter& filter, const Bands& bands)
    {
        const double middle = bands.gap.middle();
        const Vectors orbitals = m_d * m_duals;
        Vectors commutator = filter.of(
            [&](const Vectors& v) { return m_pencil.overOverlap(m_pencil.timesShiftedFock(middle, v)); }, orbitals);
        commutator.addProduct(
            -1.0, m_d,
            filter.of(
                [&](const Vectors& v) { return m_pencil.timesShiftedFock(middle, m_pencil.overOverlap(v.copy())); },
                m_duals));
        const double size =
            normOf(orthonormal(commutator.copy()), m_pencil.overlap ? Columns::FirstHalf : Columns::All);
        const double across = size / filter.leastRise();
        const double orthonormalError = std::hypot(m_defect, across);
        m_leakedEnergy = across * across / 2 * (bands.upperBound - bands.lowerBound);
        if (!m_pencil.overlap) {
            return verdictFor(orthonormalError, orthonormalError);
        }
        // The rise is taken to be the same everywhere, and a proof adds what that misses at its worst.
        const double spread = (1.0 / filter.leastRise() - 1.0 / filter.mostRise()) / 2;
        Vectors error = defectOf(orbitals);
        error.add(1.0 / filter.leastRise() - (m_effort.proves ? spread : 0.0), commutator);
        error.addProduct(2.0, m_d, m_pencil.timesOverlap(error.copy()), -1.0);
        const double found = normOf(error, Columns::SecondHalf);
        const double missed = m_effort.proves ? m_gainAcrossGap * spread * size : 0.0;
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
    Vectors m_duals;            ///< What D multiplies in order to probe X: S·Z·G.
    double m_defect = 0.0;      ///< ‖X² − X‖
    double m_metricFault = 0.0; ///< The largest eigenvalue of Zᵀ·S·Z − I.
    double m_distortion = 0.0;  ///< Relative, of the energies in a band.
    double m_largestOfInverse =
        1.0;                      ///< Of S⁻¹: the most that an error grows from the orthonormal basis to the given one.
    double m_gainAcrossGap = 1.0; ///< The same for an error between an occupied orbital and an empty one.
    double m_magnification = 1.0; ///< Of the last filter's bound, by that worst case.
    double m_mostMiscounted = 0.0;
    double m_leakedEnergy = 0.0;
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
