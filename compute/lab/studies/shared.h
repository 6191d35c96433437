#pragma once

#include "compute/lab/studies/study_list.h"
#include "compute/matrix/product_report.h"

// What several studies have in common.
namespace spamm {

/// For a cell of a table that has no value.
inline constexpr std::optional<double> none;

Parameter ratiosParameter(std::string help);
Parameter pointsParameter(std::string help);

/// Throws InputError unless there is one whole number, from `least` up.
Index soleCount(std::span<const double> numbers, Index least = 1);

/// Throws InputError unless its cut is a relative error.
void requireErrorAim(const Request& request);

/// Tells of a dense product that does not fit.
void noteOnBaseline(const std::optional<double>& denseSeconds, Record& record);

/// Passes findings on to the record's listener. Empty if there is none.
template <typename Finding>
std::function<void(const Finding&)> hearer(const Record& record)
{
    return record.listener ? std::function<void(const Finding&)>(record.listener) : nullptr;
}

} // namespace spamm
