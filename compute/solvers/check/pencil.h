#pragma once

#include "compute/solvers/spectrum/probes.h"

namespace spamm {

struct FactorBounds {
    double metricFault = 0.0;      ///< On the eigenvalues of Zᵀ·S·Z − I.
    double largestOfInverse = 1.0; ///< On those of S⁻¹: the most that an error grows on its way to the given basis.
    bool isWellConditioned = true; ///< So that the eigenvalues of a D are not much smaller.
};

/// F·c = ε·S·c as it was given, with a factor Z for which Zᵀ·S·Z is nearly I. So Z takes vectors in an orthonormal
/// basis to orbitals, and Zᵀ·S takes them back.
struct Pencil {
    const DeviceMatrix* fock = nullptr;
    const DeviceMatrix* overlap = nullptr; ///< Null for the identity. So is Z then.

    /// Z = weights · root ÷ √scale.
    const DeviceMatrix* root = nullptr;
    const DeviceMatrix* transposedRoot = nullptr;
    const DeviceMatrix* weights = nullptr; ///< Diagonal, or null for the identity.
    double scale = 1.0;

    /// The same two without their small tiles, or null. They are good enough to correct a small residual.
    const DeviceMatrix* roughRoot = nullptr;
    const DeviceMatrix* roughTransposedRoot = nullptr;

    FactorBounds bounds = {};

    /// `leastOfOverlap` is a close bound on its eigenvalues, if one is known.
    FactorBounds measureFactor(std::optional<double> leastOfOverlap, const Probes& probes) const;

    Vectors timesOverlap(const Vectors& vectors) const;
    Vectors timesFactor(const Vectors& vectors) const;
    Vectors timesTransposedFactor(const Vectors& vectors) const;

    /// Refined once, so the error of Z hardly counts.
    Vectors overOverlap(const Vectors& vectors) const;

    /// By F − energy·S.
    Vectors timesShiftedFock(double energy, const Vectors& vectors) const;

    /// By Zᵀ·S·Z.
    Vectors timesMetric(const Vectors& vectors) const;
};

} // namespace spamm
