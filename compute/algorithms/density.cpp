#include "compute/algorithms/error_probes.h"
#include "compute/algorithms/purification.h"
#include "compute/algorithms/root_finder.h"

#include <fmt/format.h>

#include <cmath>

namespace spamm {
namespace {

/// Until something is known of it: that of water, without core levels.
constexpr double likelyGapShare = 0.25;

/// From the eigenvalues of the H that is purified to the energies of F.
struct EnergyScale {
    double origin = 0.0;
    double unit = 1.0;

    double energyOf(double eigenvalue) const { return origin + unit * eigenvalue; }
    GapEdges energiesOf(const GapEdges& edges) const { return {energyOf(edges.homo), energyOf(edges.lumo)}; }
    GapEdges eigenvaluesOf(const GapEdges& edges) const
    {
        return {(edges.homo - origin) / unit, (edges.lumo - origin) / unit};
    }
};

class DensitySolver {
public:
    DensitySolver(Stepper& stepper, const Orbitals& orbitals)
        : m_stepper(stepper), m_fock(stepper.symmetric(orbitals.fock)), m_occupied(orbitals.occupied)
    {
        if (orbitals.overlap) {
            m_root.emplace(stepper, *orbitals.overlap);
        }
    }

    IterationOutcome solve()
    {
        std::optional<IterationOutcome> outcome;
        if (m_occupied == 0) {
            outcome = m_stepper.finish(m_stepper.scaled(*m_fock.matrix, 0.0, 1.0), 0.0);
            outcome->orbitals.emplace();
            return std::move(*outcome);
        }
        if (m_root) {
            RootFinder& root = *m_root;
            while (!outcome) {
                outcome = attemptWith(root);
            }
            return std::move(*outcome);
        }
        const Spectrum spectrum(*m_fock.matrix, m_stepper.probes());
        m_gapShare = spectrum.around(m_occupied).width() / spectrum.width();
        while (!outcome) {
            m_stepper.startAttempt(1.0 / m_gapShare);
            Projector projector =
                projectorOf({m_fock.matrix, [this](const Vectors& v) { return *m_fock.matrix * v; }}, spectrum, {});
            outcome = judge(std::move(projector.x), projector, pencilOf(spectrum, projector, {}));
        }
        return std::move(*outcome);
    }

private:
    std::optional<IterationOutcome> attemptWith(RootFinder& root)
    {
        m_stepper.startAttempt(root.growth() / m_gapShare);
        const std::optional<Product> z = root.attempt(1.0 / m_gapShare);
        if (!z) {
            return std::nullopt;
        }
        Product h;
        const EnergyScale scale = orthogonalise(root, *z->matrix, h);
        const Spectrum spectrum(*h.matrix, m_stepper.probes());
        m_gapShare = std::fmin(m_gapShare, spectrum.around(m_occupied).width() / spectrum.width());
        if (!m_stepper.strictness().allowsFor(root.growth() / m_gapShare)) {
            return std::nullopt;
        }
        const auto timesH = [&](const Vectors& vectors) {
            const Vectors half = *z->matrix * vectors;
            const double length = scale.unit * root.scale();
            Vectors shifted = root.overlap() * half;
            shifted.addProduct(1.0 / length, *m_fock.matrix, half, -scale.origin / length);
            return *z->matrix * shifted;
        };
        // The triangles that follow need only half as much.
        m_stepper.releaseWorkSpace();
        Projector projector = projectorOf({std::move(h.matrix), timesH}, spectrum, scale);
        Pencil pencil = pencilOf(spectrum, projector, scale);
        pencil.overlap = &root.overlap();
        pencil.inverseRoot = z->matrix.get();
        pencil.scale = root.scale();
        constexpr double mostHarmlessGrowth = 1e3;
        pencil.isNearlySingular = root.growth() > mostHarmlessGrowth;
        return judge(projector.x.matrix ? transformedBack(std::move(projector.x), *z->matrix, root.scale()) : Product(),
                     projector, pencil);
    }

    /// H = Z·F·Z, of an F without the multiple of S that it holds, and with rows of unit length. So neither its units
    /// nor its zero of energy bear on the thresholds.
    EnergyScale orthogonalise(const RootFinder& root, const DeviceMatrix& z, Product& h)
    {
        m_stepper.report("Orthogonalising");
        const DeviceMatrix& f = *m_fock.matrix;
        const DeviceMatrix& s = root.overlap();
        const double shared = m_stepper.innerProduct(f, s);
        const double origin = shared / m_stepper.innerProduct(s, s);
        const double squares = m_stepper.innerProduct(f, f);
        const double left = std::max(squares - origin * shared, 1e-14 * squares);
        const double length = left > 0.0 ? std::sqrt(left / static_cast<double>(m_stepper.size())) : 1.0;

        const double weight = m_gapShare / root.growth();
        m_stepper.combine({.first = {&f, 1.0 / length}, .second = {&s, -origin / length}, .isSymmetric = true}, weight,
                          h);
        m_stepper.take({StepKind::FockTimesZ, h.matrix.get(), &z, weight}, h);
        m_stepper.take({StepKind::Orthogonal, &z, h.matrix.get(), weight, true}, h);
        return {origin, length / root.scale()};
    }

    Projector projectorOf(Hamiltonian h, const Spectrum& spectrum, const EnergyScale& scale)
    {
        GapEdges outer = spectrum.around(m_occupied);
        if (m_gap) {
            const GapEdges known = scale.eigenvaluesOf(*m_gap);
            const double doubt = known.width() / 10;
            outer = {std::max(outer.homo, known.homo - doubt), std::min(outer.lumo, known.lumo + doubt)};
        }
        return purify(m_stepper, std::move(h), spectrum, m_occupied, outer);
    }

    Product transformedBack(Product x, const DeviceMatrix& z, double scale)
    {
        m_stepper.report("Transforming back");
        const double weight = std::sqrt(static_cast<double>(m_occupied) / static_cast<double>(m_stepper.size()));
        m_stepper.take({StepKind::ProjectorTimesZ, x.matrix.get(), &z, weight}, x);
        m_stepper.take({StepKind::Density, &z, x.matrix.get(), weight, true}, x);
        m_stepper.releaseWorkSpace();
        return m_stepper.scaled(*x.matrix, 1.0 / scale, weight);
    }

    Pencil pencilOf(const Spectrum& spectrum, const Projector& projector, const EnergyScale& scale)
    {
        m_homo = scale.energyOf(projector.gap.homo);
        return {.fock = m_fock.matrix.get(),
                .lowerBound = scale.energyOf(spectrum.lowerBound()),
                .upperBound = scale.energyOf(spectrum.upperBound()),
                .gap = m_occupied < m_stepper.size() ? std::optional(scale.energiesOf(projector.gap)) : std::nullopt};
    }

    /// Returns none where a stricter attempt is to follow.
    std::optional<IterationOutcome> judge(Product density, const Projector& projector, const Pencil& pencil)
    {
        if (projector.end != Projector::End::Converged && m_gap) {
            // The errors of the attempt that found the edges may have moved them by more than their gap.
            m_gap.reset();
            m_trustsEdges = false;
            return std::nullopt;
        }
        if (projector.end == Projector::End::Unresolved) {
            refuseAsGapless();
        }
        m_stepper.report("Checking the result");
        Strictness& strictness = m_stepper.strictness();
        const double gapShare = pencil.gap ? pencil.gap->width() / (pencil.upperBound - pencil.lowerBound) : 1.0;
        const bool isWhole = projector.end == Projector::End::Converged && gapShare > 0.0;
        // Such an overlap also blurs the edges of a narrow gap, and edges that lie too far apart give too low an
        // estimate.
        const double doubt = pencil.isNearlySingular && strictness.promises() ? 3.0 : 1.0;
        const double estimate =
            isWhole ? doubt * densityError(*density.matrix, pencil, m_stepper.probes()) / density.figures.norm
                    : INFINITY;
        if (strictness.isMetBy(estimate)) {
            const OrbitalFigures figures{m_stepper.innerProduct(*density.matrix, *pencil.fock),
                                         pencil.overlap ? m_stepper.innerProduct(*density.matrix, *pencil.overlap)
                                                        : density.figures.trace,
                                         m_homo, pencil.gap ? std::optional(pencil.gap->lumo) : std::nullopt};
            IterationOutcome outcome = m_stepper.finish(std::move(density), estimate);
            outcome.orbitals = figures;
            return outcome;
        }
        constexpr double trusted = 0.01;
        if (estimate < trusted) {
            m_gap = m_trustsEdges ? pencil.gap : std::nullopt;
            m_gapShare = std::min(m_gapShare, gapShare);
        }
        if (strictness.tighten(estimate)) {
            return std::nullopt;
        }
        if (estimate < trusted) {
            strictness.refuseAsBelowPrecision(estimate);
        }
        refuseAsGapless();
    }

    [[noreturn]] void refuseAsGapless() const
    {
        const Strictness& strictness = m_stepper.strictness();
        throw InputError(fmt::format("{} has no gap above orbital {}{}, so its density matrix is not defined; is the "
                                     "number of occupied orbitals "
                                     "right?",
                                     m_fock.name, m_occupied,
                                     strictness.promises()
                                         ? fmt::format(" that {} can resolve", nameOf(strictness.precision()))
                                         : " that survives this threshold"));
    }

    Stepper& m_stepper;
    NamedMatrix m_fock;
    Index m_occupied;
    std::optional<RootFinder> m_root;
    double m_gapShare = likelyGapShare; ///< Of the width of the spectrum.
    std::optional<GapEdges> m_gap;      ///< As an earlier attempt has found it.
    bool m_trustsEdges = true;
    double m_homo = 0.0;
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
    stepper.report("Finding the spectrum");
    return DensitySolver(stepper, orbitals).solve();
}

} // namespace spamm
