#pragma once

#include "ui/figures/axes.h"
#include "ui/model/state.h"

namespace spamm::ui {

/// The present curves or pinned ones, as they appear in a chart.
struct Run {
    const Curves* curves = nullptr;
    QString label; ///< Empty where there is nothing to compare with.
    Ink ink = Ink::Primary;

    /// A run on its own sets its second quantity apart by colour too.
    Ink secondInk() const { return label.isEmpty() ? Ink::Secondary : ink; }
};

/// The present run, then the pins.
std::vector<Run> runsOf(const State& state, const Results& results);

Ink inkOfPin(std::size_t index);

/// Where the present cut stands on the curves. A target above the non-zero ceiling gives what the ceiling gives.
double markedTarget(const Results& results);

/// An empty chart over the targets of all runs, with the present one marked, that sets the target when clicked.
Chart chartOverTargets(const State& state, const Results& results);

/// Gathers the y of the chart's series on the left or the right axis.
void includeSeries(AxisFitter& fitter, const Chart& chart, bool onRightAxis = false);

/// The line that marks the present cut.
Guide cursorAt(double x);

} // namespace spamm::ui
