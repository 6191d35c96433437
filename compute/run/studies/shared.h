#pragma once

#include "compute/run/study_list.h"

// What several studies have in common.
namespace spamm {

Parameter ratiosParameter(std::string help);
Parameter pointsParameter(std::string help);

/// Throws InputError unless there is one whole number, from 1 up.
Index soleCount(std::span<const double> numbers);

/// What was not measured is null, and has no label. Estimates are labelled as such.
Fields errorFields(const std::optional<MeasuredError>& error);

/// The maximum of a request whose cut is a maximum error.
std::optional<double> maxErrorOf(const Request& request);

/// Measures the rounding floor only where `error` is above the request's maximum.
void warnIfAboveMaximum(const MeasuredError& error, double dropError, Prepared& prepared, Record& record,
                        const Progress& progress);

void noteIfNoDenseTime(const std::optional<double>& denseSeconds, Record& record);

} // namespace spamm
