#pragma once

#include "compute/lab/preparation.h"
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
    std::vector<Precision> arithmetics;
    std::function<void(Entry)> enterEarly = [](const Entry&) {}; ///< For a finding that is shown while it grows.

    static Subject of(const Results& results)
    {
        return {results.prepared, results.settings, results.curves.measuring, results.arithmetics};
    }
};

/// Stage 1 and the outcome of the cut, or of a guess at one that needs the matrices. The rest is left to fill in.
Results load(Preparation& preparation, const ProblemSettings& settings, const Cut& cut, const Progress& progress);
Results resultsOf(std::shared_ptr<Prepared> whole, const ProblemSettings& settings, std::vector<Precision> arithmetics,
                  const Cut& cut, const Progress& progress);

/// One step of the slider, for a cut that needs no matrices. It leaves out a large map of the bounds.
CutOutcome outcomeOf(const Subject& subject, const Cut& cut, std::optional<Index> devices, const Progress& progress);

Entry mapBounds(const Subject& subject, const Cut& cut, const Progress& progress);

/// The curves of stage 2, the histogram and the decay.
Entry survey(const Analysis& analysis, std::span<const double> targets, const Progress& progress);

// Stage 3, for one thread at a time.

Entry loadMatrices(const Subject& subject, const Progress& progress);
Entry findAim(const Subject& subject, const Cut& cut, const Progress& progress);
Entry measureCut(const Subject& subject, const Cut& cut, const Progress& progress);
Entry measureSweep(const Subject& subject, const std::vector<double>& targets, const Progress& progress);
Entry measureFloor(const Subject& subject, const Progress& progress);
Entry measureLayer(const Subject& subject, const Progress& progress);

/// At the points that `spamm truncate` takes by default.
Entry measureTruncation(const Subject& subject, const Progress& progress);

/// The targets at which the sweep expects these relative errors, with the present one and the highest.
std::vector<double> targetsToTime(const Results& results, std::span<const double> errors);
Entry measureSpeed(const Subject& subject, const std::vector<double>& targets, const Progress& progress);
Entry measureScaling(const Subject& subject, const ScalingSettings& settings, const Progress& progress);

/// All the curves of the same matrices with other settings, timed at these errors.
Curves measureOther(const Subject& subject, const ProblemSettings& other, std::span<const double> errors,
                    const Progress& progress);

} // namespace spamm::ui
