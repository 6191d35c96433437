#pragma once

#include "compute/algorithms/iteration.h"

namespace spamm {

/// Turns an aim into the thresholds and the precision of one attempt after another.
class Strictness {
public:
    Strictness(const Aim& aim, TileSize tile);

    /// `growth` is by how much the error of a step is expected to grow until the end.
    void startAttempt(double growth);

    Precision precision() const { return m_precision; }

    /// For a product whose errors count 1/`weight` times, and whose matrices have rows of about unit length.
    double threshold(double weight) const;

    /// An iteration may stop once its relative distance from the end is below this.
    double closeEnough() const;

    /// Whether the attempt is worth finishing, now that the growth is known better.
    bool allowsFor(double growth) const;

    bool isMetBy(double estimate) const;

    /// After an attempt whose error is estimated at this, or infinite if it fell apart. Returns false if no further
    /// attempt can do better.
    bool tighten(double estimate);

    bool promises() const { return m_aim.kind == Aim::Kind::Error; }

    /// Throws the InputError for an aim that lies below what rounding leaves.
    [[noreturn]] void refuseAsBelowPrecision(double estimate) const;

private:
    Precision precisionFor(double growth) const;

    Aim m_aim;
    double m_tileFactor;
    double m_error; ///< That the attempt is set up for.
    double m_growth = 1.0;
    Precision m_precision = Precision::Fp64;
};

} // namespace spamm
