#pragma once

#include "compute/core/precision.h"
#include "compute/core/sparse_grid.h"
#include "compute/device/error_sums.h"

#include <optional>
#include <string_view>

namespace spamm {

/// How the error of a product is found.
enum class Measure {
    Exact, ///< Against the fp64 product.
    Probe, ///< An estimate, from the products of the matrices with a few random vectors.
    None,
};

std::string_view nameOf(Measure measure);

/// Throws InputError, listing the names, for any other text.
Measure parseMeasure(std::string_view name);

/// What of C̃ is thrown away, and how its error is found.
struct Measuring {
    double drop = 0.0;
    Measure measure = Measure::Exact;

    bool operator==(const Measuring&) const = default;
};

/// Of the absolute differences between the entries.
struct EntryErrors {
    double max = 0.0;
    double sum = 0.0;
    double mean = 0.0;
};

struct MeasuredError {
    double frobenius = 0.0;
    std::optional<double> relative; ///< 0 for 0/0, and none for x/0.
    double normExact = 0.0;
    double normApprox = 0.0;
    std::optional<EntryErrors> entries; ///< None where the error is a probe's estimate.
    SparseGrid<double> perTile;         ///< The norm of the error in each tile of C. Has no rows unless asked for.
    double uncertainty = 0.0;           ///< The standard error of an estimate, relative to it.
};

/// 0 for 0/0, and none for x/0.
std::optional<double> relativeError(double error, double normExact);

/// From the sums over all entries of an m×n product.
MeasuredError errorOf(const ErrorSums& sums, const Shape& shape);

ErrorSums totalOf(std::span<const ErrorSums> parts);

/// From the sums for each of the Gaussian vectors, which are divided by the root of their number.
MeasuredError errorOfProbes(std::span<const ErrorSums> ofVectors, const Shape& shape);

/// The norm of C̃ is known exactly, and corrects that of C for the luck of the vectors.
void rescaleProbed(MeasuredError& probed, double normApprox);

/// That of matrices which are 2^exponent times as large.
MeasuredError scaled(MeasuredError error, int exponent);

/// Throws InputError, with the remedy, if a figure of a product in this precision shows that its sums overflowed.
void requireFinite(double figure, Precision precision);

} // namespace spamm
