#pragma once

#include "compute/run/json_place.h"
#include "compute/studies/benchmark.h"

// Typed findings that are saved and read again. The keys are those of `spamm --json`.
namespace spamm {

void transfer(const JsonPlace& json, RatioPoint& point);
void transfer(const JsonPlace& json, BenchPoint& point);
void transfer(const JsonPlace& json, Benchmark& benchmark);

} // namespace spamm
