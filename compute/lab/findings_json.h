#pragma once

#include "compute/lab/json_place.h"
#include "compute/lab/studies/advice.h"
#include "compute/lab/studies/iteration_sweep.h"
#include "compute/lab/studies/scaling.h"
#include "compute/lab/studies/truncation.h"

// Typed findings that are saved and read again. The keys are those of `spamm --json`.
namespace spamm {

void transfer(const JsonPlace& json, RatioPoint& point);
void transfer(const JsonPlace& json, BenchPoint& point);
void transfer(const JsonPlace& json, Benchmark& benchmark);
void transfer(const JsonPlace& json, Candidate& candidate);
void transfer(const JsonPlace& json, Advice& advice);
void transfer(const JsonPlace& json, ScalingPoint& point);
void transfer(const JsonPlace& json, Scaling& scaling);
void transfer(const JsonPlace& json, TruncationPoint& point);
void transfer(const JsonPlace& json, TruncationStudy& study);
void transfer(const JsonPlace& json, ThresholdPoint& point);
void transfer(const JsonPlace& json, FailedPoint& point);
void transfer(const JsonPlace& json, ThresholdSweep& sweep);

/// With the keys of its columns, but not their labels. Null for none.
void transfer(const JsonPlace& json, std::shared_ptr<const Table>& table);

} // namespace spamm
