#pragma once

#include "ui/figures/axes.h"
#include "ui/model/state.h"

namespace spamm::ui {

/// The present curves or pinned ones, as they appear in a chart.
struct Run {
    const Curves* curves = nullptr;
    QString label; ///< Empty where there is nothing to compare with.
    Style style;   ///< Its ink, dashes and mark, which tell it from the others even in grey.

    bool isAlone() const { return label.isEmpty(); }

    /// The main curve. On its own it takes only the given mark.
    Series major(const QString& name, std::vector<Point> points, Mark markAlone = Mark::None) const;

    /// A further quantity, in these dashes. On its own it has an ink of its own.
    Series minor(const QString& name, std::vector<Point> points, Line line, Ink inkAlone) const;
};

/// The present run, then the pins.
std::vector<Run> runsOf(const State& state, const Results& results);

/// 0 is the present run, and the pins follow.
Style styleOfRun(std::size_t index);

/// Where the present cut stands on the curves. A target above the non-zero ceiling gives what the ceiling gives.
double markedTarget(const Results& results);

/// An empty chart over the targets of all runs, with the present one marked, that sets the target when clicked.
Chart chartOverTargets(const State& state, const Results& results);

/// Gathers the y of the chart's series on the left or the right axis.
void includeSeries(AxisFitter& fitter, const Chart& chart, bool onRightAxis = false);

/// The line that marks the present cut.
Guide cursorAt(double x);

} // namespace spamm::ui
