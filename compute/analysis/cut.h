#pragma once

namespace spamm {

/// The three ways to say how much to skip. Each leads to one threshold τ.
struct Cut {
    enum class Kind {
        Ratio,     ///< The share of the tile products to keep, in (0, 1].
        Threshold, ///< τ itself.
        MaxError,  ///< The most that the bound on the skipping error may be.
    };

    Kind kind = Kind::Ratio;
    double value = 1.0;

    static Cut ratio(double target) { return {Kind::Ratio, target}; }
    static Cut threshold(double tau) { return {Kind::Threshold, tau}; }
    static Cut maxError(double epsilon) { return {Kind::MaxError, epsilon}; }

    bool operator==(const Cut&) const = default;
};

/// Throws InputError if the value is out of its range.
void validate(const Cut& cut);

} // namespace spamm
