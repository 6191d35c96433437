#include "compute/cpu/measuring/error_passes.h"

#include "compute/cpu/subnormals.h"

#include <cmath>

namespace spamm::cpu {
namespace {

ErrorSums errorsOf(std::span<const double> approx, const double* sums)
{
    const FlushSubnormals flush(Flush::Results);
    double squaredError = 0.0;
    double absoluteError = 0.0;
    double largestError = 0.0;
    double squaredExact = 0.0;
    double squaredApprox = 0.0;
#pragma omp simd reduction(+ : squaredError, absoluteError, squaredExact, squaredApprox) reduction(max : largestError)
    for (std::size_t at = 0; at < approx.size(); ++at) {
        const double exact = sums[at];
        const double difference = std::abs(approx[at] - exact);
        squaredError += difference * difference;
        absoluteError += difference;
        largestError = difference > largestError ? difference : largestError;
        squaredExact += exact * exact;
        squaredApprox += approx[at] * approx[at];
    }
    return {squaredError, absoluteError, largestError, squaredExact, squaredApprox};
}

} // namespace

ErrorSums compareTiles(const TileMatrix& approx, const TileMatrix& exact, const Block& region,
                       std::span<RowCells<double>> tileErrors, const Progress& progress)
{
    const MatrixLayout layout = approx.layout();
    const Interval down = tilesOver({region.row, region.rows}, layout.tile);
    const Interval across = tilesOver({region.col, region.cols}, layout.tile);
    HostMatrix<double> ofApprox(threadCount(), approx.edge() * approx.edge());
    HostMatrix<double> ofExact(threadCount(), ofApprox.cols());
    std::vector<ErrorSums> ofRows(down.count);
    parallelFor(down.count, progress, "Measuring the error", [&](Index task) {
        const Index i = down.first + task;
        std::vector<std::int32_t> inEither;
        std::ranges::set_union(approx.norms().row(i).within(across.first, across.count).cols,
                               exact.norms().row(i).within(across.first, across.count).cols,
                               std::back_inserter(inEither));
        for (const Index j : inEither) {
            const Block inside = insideOf(layout, i, j);
            const std::span<double> entries(ofApprox.at(threadIndex(), 0), inside.rows * inside.cols);
            approx.read(inside, entries.data(), inside.cols);
            exact.read(inside, ofExact.at(threadIndex(), 0), inside.cols);
            const ErrorSums errors = errorsOf(entries, ofExact.at(threadIndex(), 0));
            ofRows[task].add(errors);
            if (!tileErrors.empty() && errors.squaredError != 0.0) {
                tileErrors[i].add(j, std::sqrt(errors.squaredError));
            }
        }
    });
    ErrorSums total;
    for (const ErrorSums& ofRow : ofRows) {
        total.add(ofRow);
    }
    return total;
}

} // namespace spamm::cpu
