#pragma once

#include "compute/run/preparation.h"
#include "ui/model/results.h"

#include <functional>

// The steps that jobs are made of. Each fills in a request, runs it, and makes of the record what the views draw.
// All may be slow, so none is for the GUI thread.

namespace spamm::ui {

/// How a finding enters the results.
using Entry = std::function<void(Results&)>;

/// A loaded problem with the settings of one moment: what a job copies.
struct Subject {
    std::shared_ptr<Prepared> prepared;
    ProblemSettings problem;
    Measuring measuring;

    static Subject of(const Results& results) { return {results.prepared, results.settings, results.curves.measuring}; }
};

/// Stage 1 and the outcome of the cut. The rest of the results is left to fill in.
Results load(Preparation& preparation, const ProblemSettings& settings, const Cut& cut, const Progress& progress);

/// One step of the slider. It leaves out a large map of the bounds.
CutOutcome outcomeOf(const Subject& subject, const Cut& cut, std::optional<Index> devices, const Progress& progress);

Entry mapBounds(const Subject& subject, const Cut& cut, const Progress& progress);

/// The curves of stage 2, and the histogram.
Entry survey(const Analysis& analysis, std::span<const double> targets, const Progress& progress);

// Stage 3, for one thread at a time.

Entry loadMatrices(const Subject& subject, const Progress& progress);
Entry measureCut(const Subject& subject, const Cut& cut, const Progress& progress);
Entry measureSweep(const Subject& subject, const std::vector<double>& targets, const Progress& progress);
Entry measureFloor(const Subject& subject, const Progress& progress);
Entry measureLayer(const Subject& subject, const Progress& progress);

/// At the points that `spamm truncate` takes by default.
Entry measureTruncation(const Subject& subject, const Progress& progress);

/// Times a few of the curve's targets, and the present one.
Entry measureSpeed(const Subject& subject, std::span<const double> curve, double presentTarget,
                   const Progress& progress);

} // namespace spamm::ui
