#pragma once

#include "compute/solvers/iteration.h"

namespace spamm {

/// Turns an aim into the thresholds and the precision of one attempt after another.
class ErrorBudget {
public:
    /// `wide` is fp64 or mixed: what an aim without a precision gets where fp32 will not do.
    ErrorBudget(const Aim& aim, TileSize tile, Precision wide);

    /// `growth` is by how much the error of a step is expected to grow until the end.
    void startAttempt(double growth);

    Precision precision() const { return m_precision; }

    /// For a product whose errors count 1/`weight` times, and whose matrices have rows of about unit length.
    double threshold(double weight) const;

    /// Errors add up over the products near the threshold, which are many where many are valid. So this is by how much
    /// a step with these for each tile row of a triangle must be stricter than threshold() says. It is at least 1.
    double crowdingOf(double productsPerRow) const;

    /// An iteration may stop once its relative distance from the end is below this.
    double closeEnough(double weight = 1.0) const;

    /// Whether the attempt is worth finishing, now that the growth is known better.
    bool allowsFor(double growth) const;

    /// The same for the precision alone.
    bool keepsPrecisionFor(double growth) const { return precisionFor(std::max(growth, m_growth)) == m_precision; }

    /// The most relative error that a result may have: the aim, or that beyond which one without a promise is of no
    /// use.
    double goal() const;

    /// The weight at which a product leaves about this relative error, whatever the aim.
    double weightFor(double error) const { return error / m_error; }

    /// What the next call should be set up for, over its aim, if this one has ended at this share of its goal.
    double strictnessAfter(double excess) const;

    /// Starts from that of an earlier call.
    void adopt(double strictness);

    /// Allows for a check that lies so many times above the error, unless an earlier call has measured that. A stricter
    /// attempt costs less than a second one.
    void expectMagnification(double factor);

    /// Sets all attempts up for no more than this, however loose the aim is.
    void limitError(double error);

    /// After an attempt whose errors were this many times too large, or infinitely if it fell apart. Returns false if
    /// no further attempt can do better.
    bool tighten(double excess);

    /// Whether tighten() would return false. Every aim ends in the same such attempt.
    bool isFinest() const;

    bool isHeldToFp32() const { return m_aim.precision == Precision::Fp32; }
    bool hasMissed() const { return m_misses > 0; }
    bool promises() const { return m_aim.kind == Aim::Kind::Error; }

    /// Throws the InputError for a result that the finest attempt leaves with this error. `cause` may say what
    /// magnifies the errors of the steps.
    [[noreturn]] void refuse(double error, std::string_view cause) const;

private:
    Precision precisionFor(double growth) const;
    Precision finestPrecision() const { return m_aim.precision.value_or(m_wide); }
    double finestError() const;

    Aim m_aim;
    Precision m_wide;
    double m_tileFactor;
    double m_error; ///< That the attempt is set up for.
    double m_growth = 1.0;
    int m_misses = 0;
    bool m_hasAdopted = false;
    Precision m_precision = Precision::Fp64;
};

} // namespace spamm
