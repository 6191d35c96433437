#pragma once

#include "compute/io/report/report.h"
#include "compute/matrix/prepared_product.h"

// What the library and the command line both say of a product.
namespace spamm {

void reportProblem(const Analysis& analysis, const std::string& device, Report& report);

/// Evaluates the cut, and reports it with the order. `known` stands for one that needs the matrices; by default they
/// are asked.
Evaluation reportCut(PreparedProduct& prepared, const Cut& cut, const Measuring& measuring, CutMaps wanted,
                     Report& report, const Progress& progress, const std::optional<Cut>& known = std::nullopt);

/// Computes the product for that cut, unless the search for it just has, and reports it.
ProductOutcome reportProduct(PreparedProduct& prepared, const Cut& cut, MultiplyOptions options, Report& report,
                             const Progress& progress);

Field orderField(bool isChanged);

/// What was not measured is null, and has no label. Estimates are labelled as such.
Fields errorFields(const std::optional<MeasuredError>& error);

// Warnings for a cut that is a maximum error.

/// Where no error is measured, the rounding floor can only be estimated from the norm maps.
void warnIfBelowEstimatedFloor(const Analysis& analysis, const Cut& cut, Report& report, const Progress& progress);

/// Measures the rounding floor only where `error` is above the maximum.
void warnIfAboveMaximum(const MeasuredError& error, double dropError, PreparedProduct& prepared, const Cut& cut,
                        Report& report, const Progress& progress);

/// The non-zero entries of A and of B that the precision rounds to zero, with a warning where there are any.
void reportFlushed(Precision precision, const MatrixSource& a, Index ofA, const MatrixSource& b, Index ofB,
                   Report& report);

/// How many valid products of a mixed product get each arithmetic.
void reportArithmetics(const ProductCounts& products, std::span<const Precision> arithmetics, double threshold,
                       Report& report);

/// The fields of a cut, and those of a computed product.
void reportSummary(const Cut& cut, const CutSummary& summary, Report& report);
void reportOutcome(const ProductOutcome& outcome, const Measuring& measuring, Report& report);

} // namespace spamm
