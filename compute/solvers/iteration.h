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
    Density, ///< Z·(X·Z)
};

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
    std::optional<double> error;
    NormMaps factors; ///< Likewise.
};

struct StepWatcher {
    bool traces = false; ///< Tracing takes time, which is left out of all that is reported.
    std::function<void(const Step&)> hear = {};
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
};

struct IterationOutcome {
    DeviceResult result;
    double errorEstimate = 0.0; ///< Relative. With a promise it is a bound, and otherwise of first order.
    double seconds = 0.0;       ///< From the inputs on the device to the checked result on it.
    Index peakBytes = 0;
    std::vector<Step> steps;
    std::optional<OrbitalFigures> orbitals;
};

/// That of its last attempt.
inline Precision precisionOf(const IterationOutcome& outcome)
{
    return outcome.steps.empty() ? Precision::Fp64 : outcome.steps.back().precision;
}

/// S^-1/2. Throws InputError, naming the cause, where the aim cannot be met.
IterationOutcome inverseRoot(const Device& device, const NamedMatrix& overlap, const Aim& aim,
                             const StepWatcher& watcher, const Progress& progress);

struct Orbitals {
    NamedMatrix fock;
    std::optional<NamedMatrix> overlap; ///< By default the identity.
    Index occupied = 0;
};

/// Throws InputError unless there are so many.
void validateOccupied(Index occupied, std::string_view nameOfFock, Index orbitals);

/// The D with D·S·D = D that spans the lowest solutions of F·c = ε·S·c. Throws as inverseRoot() does.
IterationOutcome densityMatrix(const Device& device, const Orbitals& orbitals, const Aim& aim,
                               const StepWatcher& watcher, const Progress& progress);

} // namespace spamm
