#pragma once

namespace spamm {

/// The ways to say how much to skip. Each leads to one threshold τ.
struct Cut {
    enum class Kind {
        Ratio,     ///< The share of the tile products to keep, in (0, 1].
        Threshold, ///< τ itself.
        MaxError,  ///< The most that the bound on the skipping error may be.
        Error,     ///< The most that the measured relative error may be. It takes the matrices to find τ for this.
    };

    Kind kind = Kind::Ratio;
    double value = 1.0;

    static Cut ratio(double target) { return {Kind::Ratio, target}; }
    static Cut threshold(double tau) { return {Kind::Threshold, tau}; }
    static Cut maxError(double epsilon) { return {Kind::MaxError, epsilon}; }
    static Cut error(double relative) { return {Kind::Error, relative}; }

    bool needsMatrices() const { return kind == Kind::Error; }

    bool operator==(const Cut&) const = default;
};

/// Throws InputError if the value is out of its range.
void validate(const Cut& cut);

} // namespace spamm
