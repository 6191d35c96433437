#include "compute/solvers/populations.h"

#include "compute/core/norm.h"
#include "compute/sources/nonzero_rows.h"
#include "compute/sources/sparse_source.h"

#include <fmt/format.h>

#include <numeric>

namespace spamm::engine {
namespace {

/// Of real matrices that have each row of the caller's `copies` times.
std::vector<double> diagonalOfProduct(const Matrix& density, const std::optional<Matrix>& overlap, Index copies,
                                      std::optional<double> trace, double relativeError, const Progress& progress)
{
    const SparseSource metric = overlap ? SparseSource(overlap->name(), overlap->nonzeros(progress), progress)
                                        : SparseSource("I", diagonalGrid(std::vector(density.rows(), 1.0)), progress);
    SparseGrid<double> shared = gridLike(metric.entries());
    if (density.resident()) {
        density.resident()->tiles().readInto(shared, density.placeOf(), progress);
    } else {
        std::ranges::fill(shared.values(), 0.0);
        forEachNonzeroRow(*onHost(density.entries(), progress), progress.silent(), {},
                          [&](Index row, const SparseRow& entries) {
                              const auto cols = shared.columnsOf(row);
                              for (Index at = 0, place = 0; at < entries.size() && place < std::ssize(cols);) {
                                  if (cols[place] == entries.cols[at]) {
                                      shared.valuesOf(row)[place] = entries.values[at];
                                  }
                                  ++(cols[place] <= entries.cols[at] ? place : at);
                              }
                          });
    }
    std::vector<double> diagonal(density.rows());
    shared.forEachRow([&](Index row) {
        const std::span<const double> ofOverlap = metric.entries().row(row).values;
        diagonal[row] = std::transform_reduce(ofOverlap.begin(), ofOverlap.end(), shared.valuesOf(row).begin(), 0.0);
    });
    std::vector<double> populations(density.rows() / copies);
    for (Index row = 0; row < density.rows(); ++row) {
        populations[row / copies] += diagonal[row] / static_cast<double>(copies);
    }
    const double sum = std::reduce(populations.begin(), populations.end());
    const double doubt =
        (relativeError + 1e-6) * euclideanNorm(shared.values()) * euclideanNorm(metric.entries().values);
    if (trace && !(std::abs(sum - *trace) <= 2 * doubt)) {
        throw InputError(
            fmt::format("the populations add up to {:.9g}, and not to {:.9g}: the pattern lacks places of the "
                        "overlap, or one of the matrices has been changed",
                        sum, *trace));
    }
    return populations;
}

} // namespace

std::vector<double> populationsOf(const Matrix& density, const std::optional<Matrix>& overlap,
                                  std::optional<double> trace, double relativeError, const Progress& progress)
{
    if (!density.isComplex()) {
        return diagonalOfProduct(density, overlap, 1, trace, relativeError, progress);
    }
    return diagonalOfProduct(density.realForm(progress),
                             overlap ? std::optional(overlap->realForm(progress)) : std::nullopt, 2, trace,
                             relativeError, progress);
}

} // namespace spamm::engine
