#pragma once

#include "ui/model/state.h"

namespace spamm::ui {

/// Of the product at the present cut.
struct Gain {
    double seconds = 0.0;
    double baselineSeconds = 0.0;
    QString baseline;        ///< Such as "OpenBLAS 0.3.21".
    QString caveat = {};     ///< Such as "interpolated". Empty where it was timed at this very cut.
    bool isOverDense = true; ///< Otherwise over SpAMM with nothing skipped.

    double factor() const { return baselineSeconds / seconds; }
};

/// From the benchmark, or outside the ratios that it has timed from the explanation. None without either.
std::optional<Gain> gainOf(const State& state);

/// A number with what it is.
struct Headline {
    QString value;
    QString label;
};

/// The share kept, the relative error and the gain. An inverse root has its time in place of that.
std::array<Headline, 3> answerOf(const State& state);

/// Null unless one was timed at the present cut.
const Explanation* currentExplanation(const State& state);

/// The weightiest first. Those that the norm maps give are there at once, and the rest once it has been timed.
std::vector<Finding> findingsOf(const State& state);

/// The cut to take with a finding's settings.
Cut cutFor(const Finding& finding, const State& state);

} // namespace spamm::ui
