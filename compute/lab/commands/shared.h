#pragma once

#include "compute/lab/studies/study_list.h"

// What several studies have in common.
namespace spamm {

/// For a cell of a table that has no value.
inline constexpr std::optional<double> none;

Parameter ratiosParameter(std::string help);
Parameter pointsParameter(std::string help);

/// Throws InputError unless there is one whole number, from `least` up.
Index soleCount(std::span<const double> numbers, Index least = 1);

/// What was not measured is null, and has no label. Estimates are labelled as such.
Fields errorFields(const std::optional<MeasuredError>& error);

/// Throws InputError unless its cut is a relative error.
void requireErrorAim(const Request& request);

/// The maximum of a request whose cut is a maximum error.
std::optional<double> maxErrorOf(const Request& request);

/// Where no error is measured, the rounding floor can only be estimated from the norm maps.
void warnIfBelowEstimatedFloor(Prepared& prepared, Record& record, const Progress& progress);

/// Measures the rounding floor only where `error` is above the request's maximum.
void warnIfAboveMaximum(const MeasuredError& error, double dropError, Prepared& prepared, Record& record,
                        const Progress& progress);

/// Tells of a dense product that does not fit.
void noteOnBaseline(const std::optional<double>& denseSeconds, Record& record);

/// Passes findings on to the record's listener. Empty if there is none.
template <typename Finding>
std::function<void(const Finding&)> hearer(const Record& record)
{
    return record.listener ? std::function<void(const Finding&)>(record.listener) : nullptr;
}

} // namespace spamm
