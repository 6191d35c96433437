#pragma once

#include "compute/lab/record.h"
#include "compute/lab/studies/advise/advice.h"
#include "compute/lab/studies/iterations/threshold_sweep.h"
#include "compute/lab/studies/scale/scaling.h"
#include "compute/lab/studies/sweep/sweep.h"
#include "compute/lab/studies/truncate/truncation.h"

namespace spamm {

/// One run of a saved record. It has those findings that its study makes.
struct RecordedRun {
    Request request;
    std::string device;
    std::vector<Precision> arithmetics;
    std::vector<std::string> notes;
    std::vector<std::string> warnings;
    std::shared_ptr<const Table> csv;
    Shape shape;
    NormMaps maps = {}; ///< Null for a conversion.

    std::optional<double> threshold = {}; ///< Of a product's cut.
    std::optional<ProductOutcome> product = {};
    std::optional<MeasuredError> afterMrelu = {}; ///< Of a layer. The product's error is that before it.
    std::optional<Sweep> sweep = {};
    std::optional<double> roundingFloor = {};
    std::optional<Benchmark> benchmark = {};
    std::optional<TruncationStudy> truncation = {};
    std::optional<Advice> advice = {};
    std::optional<Scaling> scaling = {};
    std::shared_ptr<IterationOutcome> iteration = {}; ///< Without its matrix.
    std::optional<ThresholdSweep> thresholds = {};

    TileSize tile() const { return request.problem.tile; }
};

/// From the JSON object that the run's study prints.
void readFindings(const JsonPlace& results, RecordedRun& run);

/// Stages 1 and 2 of the run, on the CPU. All that needs the matrices throws InputError, as does a run without maps.
std::shared_ptr<Prepared> preparedFrom(const RecordedRun& run, const Progress& progress);

} // namespace spamm
