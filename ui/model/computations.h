#pragma once

#include "compute/lab/preparation.h"
#include "ui/model/results.h"

// From a prepared problem to what the views draw. All of it may be slow, so none is for the GUI thread.

namespace spamm::ui {

/// Stage 1 and the outcome of the cut, or of a guess at one that needs the matrices. The rest is left to fill in.
Results load(Preparation& preparation, const ProblemSettings& settings, const Cut& cut, const Progress& progress);
Results resultsOf(std::shared_ptr<Prepared> whole, const ProblemSettings& settings, std::vector<Precision> arithmetics,
                  const Cut& cut, const Progress& progress);

/// A loaded problem with the settings of one moment: what a job copies.
struct Subject {
    std::shared_ptr<Prepared> prepared;
    ProblemSettings problem;
    Measuring measuring;
    std::vector<Precision> arithmetics;

    static Subject of(const Results& results)
    {
        return {results.prepared, results.settings, results.curves.measuring, results.arithmetics};
    }

    Request requestAt(const std::string& study, const std::vector<double>& targets) const
    {
        return {study, problem, std::nullopt, measuring, {{"ratios", targets}}};
    }
};

/// One step of the slider, for a cut that needs no matrices. It leaves out a large map of the bounds.
CutOutcome outcomeOf(const Subject& subject, const Cut& cut, std::optional<Index> devices, const Progress& progress);

BoundMap boundsOf(const Subject& subject, const Cut& cut, const Progress& progress);

/// Whether another order is likely to pay, for matrices that have not been reordered.
bool looksScattered(const Prepared& prepared, const Progress& progress);

// Stage 3, for one thread at a time.

std::vector<LayerPoint> layerErrorsOf(const Subject& subject, const Progress& progress);

/// The targets at which the sweep expects these relative errors, with the present one and the highest.
std::vector<double> targetsToTime(const Results& results, std::span<const double> errors);

/// All the curves of the same matrices with other settings, timed at these errors.
Curves measureOther(const Subject& subject, const ProblemSettings& other, std::span<const double> errors,
                    const Progress& progress);

} // namespace spamm::ui
