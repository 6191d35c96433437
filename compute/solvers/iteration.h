#pragma once

#include "compute/device/device.h"

#include <functional>
#include <optional>

// The inverse root and the density matrix. docs/method.md explains how they keep their promise.
namespace spamm {

/// What decides the thresholds of an iteration's products.
struct Aim {
    enum class Kind {
        Error,     ///< The result's relative error is promised to stay within the value.
        Threshold, ///< Every product uses the value, which is its drop tolerance too. Nothing is promised.
    };

    Kind kind = Kind::Error;
    double value = 0.0;
    std::optional<Precision> precision = std::nullopt; ///< fp32, mixed or fp64. By default the cheapest that will do.

    bool operator==(const Aim&) const = default;
};

/// Throws InputError for an aim that no matrix could meet.
void validate(const Aim& aim);

enum class StepKind {
    RootResidual, ///< Z·Y
    Root,         ///< Y·T
    InverseRoot,  ///< T·Z
    FockTimesZ,
    Orthogonal, ///< Z·(F·Z)
    Square,
    Reflected, ///< 2X − X²
    ProjectorTimesZ,
    Density, ///< Z·(X·Zᵀ)
    OverlapTimesZ,
    FactorResidual, ///< I − Zᵀ·(S·Z)
    Factor,         ///< Z·R
    Scout,          ///< A coarse square that looks for the chemical potential.
    Chebyshev,
    Series,
    FockTimesDensity,
    EnergyDensity,
    // Those that mend an X, with U = I − 2X.
    Defect,     ///< N = X² − X
    Purity,     ///< X + U·N
    Commutator, ///< H·X, for K = H·X − X·H
    Rotation,   ///< U·K
    Distance,   ///< A = H·U, whose eigenvalues are the distances from the middle of the gap
    Response,   ///< A·Δ
};

inline constexpr int stepKindCount = static_cast<int>(StepKind::Response) + 1;

/// For JSON, such as "square".
std::string_view nameOf(StepKind kind);

struct FactorNames {
    std::string_view left;
    std::string_view right;
};

FactorNames factorsOf(StepKind kind);

/// One product of an iteration.
struct Step {
    StepKind kind = StepKind::Square;
    Index attempt = 1; ///< An attempt that misses the aim is followed by a stricter one.
    Precision precision = Precision::Fp64;
    bool upperTriangle = false;
    double threshold = 0.0;
    double drop = 0.0;
    Index validProducts = 0;
    Index storedTiles = 0;          ///< Of its result.
    std::optional<double> residual; ///< How far its iteration is from the end. None for the transformations.
    double seconds = 0.0;

    /// Only where steps are traced: the probed error of this one, times how much of it is expected to reach the result.
    /// None where a later step corrects it.
    std::optional<double> error;
    NormMaps factors; ///< Likewise.
};

struct StepWatcher {
    bool traces = false; ///< Tracing takes time, which is left out of all that is reported.
    std::function<void(const Step&)> hear = {};

    /// Told beforehand of a check that takes many passes, with about as many tile products as those are worth.
    std::function<void(double)> foresee = {};
};

/// A square matrix in fp64 on a device.
struct NamedMatrix {
    std::string name;
    std::shared_ptr<const DeviceMatrix> matrix;
};

/// In the units of F.
struct OrbitalFigures {
    double bandEnergy = 0.0;
    double trace = 0.0;         ///< Of D·S.
    std::optional<double> homo; ///< None where no orbital is occupied, or it is not known closely enough.
    std::optional<double> lumo; ///< Likewise, where all are.
    std::optional<double> potential = std::nullopt; ///< None where it has no finite value, or the gap is not known.
    double entropy = 0.0;
};

/// What the eigensolver is expected to take for a density matrix.
struct EigensolverForecast {
    double seconds = 0.0;

    /// From this size on, products are faster for such matter, if their time goes with the rows. None without that
    /// time.
    std::optional<Index> breakEvenRows = std::nullopt;

    bool isMeasured = false; ///< Otherwise it rests on the device's nominal rates.
};

struct IterationOutcome {
    DeviceResult result;
    double errorEstimate = 0.0; ///< Relative. With a promise it is a bound, and otherwise of first order.
    double seconds = 0.0;       ///< From the inputs on the device to the checked result on it.
    Index peakBytes = 0;
    std::vector<Step> steps; ///< None where the eigensolver has run.
    std::optional<OrbitalFigures> orbitals;
    DeviceResult energyDensity = {}; ///< Where it was asked for. The error estimate then holds for both.
    std::optional<EigensolverForecast> eigensolver = std::nullopt; ///< Of a density matrix.
    std::shared_ptr<const Eigenvectors> eigenvectors = nullptr;    ///< Where the eigensolver has run.
};

/// That of its last attempt.
inline Precision precisionOf(const IterationOutcome& outcome)
{
    return outcome.steps.empty() ? Precision::Fp64 : outcome.steps.back().precision;
}

/// That of a result's entries, as a ResidentSource takes it.
inline Precision formatOf(const DeviceResult& result, const IterationOutcome& outcome)
{
    return precisionOf(outcome) == Precision::Mixed ? Precision::Mixed : result.matrix->layout().precision;
}

/// S^-1/2. Throws InputError, naming the cause, where the aim cannot be met.
IterationOutcome inverseRoot(const Device& device, const NamedMatrix& overlap, const Aim& aim,
                             const StepWatcher& watcher, const Progress& progress);

/// How the orbitals are occupied.
struct Filling {
    double occupied = 0.0;                          ///< Counts only without a potential.
    double temperature = 0.0;                       ///< kT, in the units of F.
    std::optional<double> potential = std::nullopt; ///< The chemical one.

    static Filling lowest(Index count) { return {static_cast<double>(count)}; }

    bool operator==(const Filling&) const = default;
};

/// Throws InputError unless so many orbitals can be filled in this way.
void validate(const Filling& filling, std::string_view nameOfFock, Index orbitals);

/// What a density matrix leaves for finding its W later. Either pointer may be null.
struct Solution {
    std::shared_ptr<const Eigenvectors> eigenvectors;
    std::shared_ptr<const DeviceMatrix> projector; ///< D, where the products have found it without a temperature.
    double error = 0.0;                            ///< The bound for that.
    OrbitalFigures figures = {};
};

struct Orbitals {
    NamedMatrix fock;
    std::optional<NamedMatrix> overlap; ///< By default the identity.
    Filling filling;
    bool wantsEnergyDensity = false;
    const Solution* earlier = nullptr; ///< Of just these matrices and this filling.
};

struct Experience;

/// D = C·f·Cᵀ, where F·C = S·C·ε. Throws as inverseRoot() does. `experience` is that of earlier calls with this device,
/// overlap and aim, and gains from this one.
IterationOutcome densityMatrix(const Device& device, const Orbitals& orbitals, const Aim& aim,
                               const StepWatcher& watcher, const Progress& progress, Experience* experience = nullptr);

} // namespace spamm
