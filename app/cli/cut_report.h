#pragma once

#include "app/cli/console.h"
#include "app/cli/options.h"
#include "app/cli/report.h"
#include "compute/studies/measurement.h"

#include <vector>

namespace spamm::cli {

/// CUT and MAPS: the part of a command that works at one threshold.
class CutOptions {
public:
    void addTo(Syntax& syntax);

    /// Throws InputError if none was given, so call it before the work.
    Cut cut() const;

    std::vector<OptionalPath> outputs() const { return {m_workload, m_normsA, m_normsB}; }

    /// Stage 2. Writes the maps that were asked for, and adds the problem and the cut to the report.
    CutResult evaluate(const Analysis& analysis, Report& report, Console& console) const;

private:
    std::optional<Cut> m_cut;
    OptionalPath m_workload;
    OptionalPath m_normsA;
    OptionalPath m_normsB;
};

Fields cutFields(const CutSummary& summary);
Fields errorFields(const MeasuredError& error);

/// Without stage 3, the floor can only be estimated from the norm maps.
void warnIfBelowEstimatedFloor(const Cut& cut, const Analysis& analysis, Console& console);

/// Measures the floor only where `error` is above the maximum. That replaces the last C̃, so write it first.
void warnIfBelowMeasuredFloor(const Cut& cut, const MeasuredError& error, Measurement& measurement, Console& console);

} // namespace spamm::cli
