#include "compute/lab/studies/space/row_values.h"

#include "compute/core/norm.h"
#include "compute/core/parallel.h"
#include "compute/device/device_vectors.h"
#include "compute/sources/nonzero_rows.h"
#include "compute/sources/permuted_source.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace spamm {
namespace {

Grid<double> timesVectors(const MatrixSource& matrix, const Grid<double>& vectors, const Progress& progress)
{
    Grid<double> result(matrix.rows(), vectors.cols());
    forEachNonzeroRow(matrix, progress, "Probing the error of each row", [&](Index row, const SparseRow& entries) {
        const std::span<double> sums = result.row(row);
        for (Index at = 0; at < entries.size(); ++at) {
            std::ranges::transform(sums, vectors.row(entries.cols[at]), sums.begin(),
                                   [entry = entries.values[at]](double sum, double x) { return sum + entry * x; });
        }
    });
    return result;
}

std::vector<double> probedErrors(const Problem& problem, const MatrixSource& product, const Progress& progress)
{
    const Grid<double> probes = gaussianVectors(product.cols());
    Grid<double> misses = timesVectors(*problem.a, timesVectors(*problem.b, probes, progress), progress);
    const Grid<double> computed = timesVectors(product, probes, progress);
    std::ranges::transform(misses.cells(), computed.cells(), misses.cells().begin(), std::minus());
    std::vector<double> errors(product.rows());
    for (Index row = 0; row < product.rows(); ++row) {
        errors[row] = euclideanNorm(misses.row(row)) / std::sqrt(static_cast<double>(probes.cols()));
    }
    return errors;
}

/// Puts those of these rows in their places. It reads each row of B once at most.
void measureErrors(const Problem& problem, const MatrixSource& product, std::span<const Index> rows,
                   std::span<double> errors, const Progress& progress)
{
    Grid<double> misses(std::ssize(rows), product.cols());
    const auto add = [&](Index place, double factor, const SparseRow& entries) {
        const std::span<double> sums = misses.row(place);
        for (Index at = 0; at < entries.size(); ++at) {
            sums[entries.cols[at]] += factor * entries.values[at];
        }
    };
    std::map<Index, std::vector<std::pair<Index, double>>> factorsInColumns;
    for (Index place = 0; place < misses.rows(); ++place) {
        visitNonzeroRows(*problem.a, {rows[place], 1}, [&](Index, const SparseRow& entries) {
            for (Index at = 0; at < entries.size(); ++at) {
                factorsInColumns[entries.cols[at]].emplace_back(place, entries.values[at]);
            }
        });
    }
    for (const auto& column : factorsInColumns) {
        progress.throwIfStopped();
        visitNonzeroRows(*problem.b, {column.first, 1}, [&](Index, const SparseRow& entries) {
            for (const auto& [place, factor] : column.second) {
                add(place, factor, entries);
            }
        });
    }
    for (Index place = 0; place < misses.rows(); ++place) {
        visitNonzeroRows(product, {rows[place], 1},
                         [&](Index, const SparseRow& entries) { add(place, -1.0, entries); });
        errors[rows[place]] = euclideanNorm(misses.row(place));
    }
}

} // namespace

std::vector<double> rowWorkloads(const SparseGrid<std::int32_t>& workload, bool isUpperTriangle, TileSize tile,
                                 Index rows)
{
    std::vector<Index> ofTileRows(workload.rows());
    for (Index tileRow = 0; tileRow < workload.rows(); ++tileRow) {
        const SparseLine<std::int32_t> line = workload.row(tileRow);
        ofTileRows[tileRow] += std::reduce(line.values.begin(), line.values.end(), Index{0});
        for (Index at = 0; isUpperTriangle && at < line.size(); ++at) {
            ofTileRows[line.cols[at]] += line.cols[at] == tileRow ? 0 : line.values[at];
        }
    }
    std::vector<double> loads(rows);
    for (Index row = 0; row < rows; ++row) {
        loads[row] = static_cast<double>(ofTileRows[row / edgeOf(tile)]);
    }
    return loads;
}

std::vector<double> rowErrors(const Problem& problem, const MatrixSource& product, const Structure& structure,
                              std::span<const Index> placeOf, const Progress& progress)
{
    std::vector<double> errors = probedErrors(problem, product, progress);
    const std::vector<double> ofSites = siteValues(errors, OverRows::Norm, structure, placeOf);
    Permutation sites = identityPermutation(structure.sites());
    std::ranges::stable_sort(sites, std::greater(), [&](Index site) { return ofSites[site]; });
    // Each takes a whole row of doubles while it is summed.
    constexpr Index mostRows = 128;
    std::vector<Index> rows;
    for (auto site = sites.begin(); site != sites.end() && std::ssize(rows) < mostRows; ++site) {
        const Interval given = structure.rowsOf(*site);
        std::ranges::copy(placeOf.subspan(given.first, std::min(given.count, mostRows)), std::back_inserter(rows));
    }
    parallelFor(threadCount(), [&](Index part) {
        const Interval own = evenPart(std::ssize(rows), 1, part, threadCount());
        measureErrors(problem, product, std::span(rows).subspan(own.first, own.count), errors, progress);
    });
    return errors;
}

std::vector<double> rowPopulations(const MatrixSource& density, const MatrixSource* overlap, const Progress& progress)
{
    std::vector<double> populations(density.rows());
    const SparseGrid<double> metric = overlap ? overlap->nonzeros(0.0, progress) : SparseGrid<double>();
    forEachNonzeroRow(density, progress, "Summing the populations", [&](Index row, const SparseRow& entries) {
        const auto densityAt = [&](Index col) {
            const SparseRow cell = entries.within(col, 1);
            return cell.size() > 0 ? cell.values.front() : 0.0;
        };
        const SparseRow weights = overlap ? metric.row(row) : SparseRow();
        populations[row] = overlap ? 0.0 : densityAt(row);
        for (Index at = 0; at < weights.size(); ++at) {
            populations[row] += weights.values[at] * densityAt(weights.cols[at]);
        }
    });
    return populations;
}

std::vector<double> columnNorms(const MatrixSource& matrix, std::span<const Index> rows)
{
    std::vector<double> norms(matrix.cols());
    for (const Index row : rows) {
        visitNonzeroRows(matrix, {row, 1}, [&](Index, const SparseRow& entries) {
            for (Index at = 0; at < entries.size(); ++at) {
                norms[entries.cols[at]] = std::hypot(norms[entries.cols[at]], entries.values[at]);
            }
        });
    }
    return norms;
}

std::vector<double> siteValues(std::span<const double> ofRows, OverRows how, const Structure& structure,
                               std::span<const Index> placeOf)
{
    std::vector<double> values(structure.sites());
    for (Index site = 0; site < structure.sites(); ++site) {
        const Interval rows = structure.rowsOf(site);
        for (Index row = rows.first; row < rows.end(); ++row) {
            const double value = ofRows[placeOf[row]];
            values[site] = how == OverRows::Norm ? std::hypot(values[site], value) : values[site] + value;
        }
        values[site] /= how == OverRows::Mean ? static_cast<double>(std::max<Index>(rows.count, 1)) : 1.0;
    }
    return values;
}

} // namespace spamm
