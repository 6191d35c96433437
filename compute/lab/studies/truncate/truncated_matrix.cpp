#include "compute/lab/studies/truncate/truncated_matrix.h"

#include "compute/core/memory.h"
#include "compute/core/parallel.h"
#include "compute/sources/nonzero_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

namespace spamm {
namespace {

constexpr std::string_view activity = "Dropping small entries";

/// Adds up the counters that each thread kept in its own row.
std::vector<Index> columnSums(const Grid<Index>& counters)
{
    std::vector<Index> sums(counters.cols());
    for (Index thread = 0; thread < counters.rows(); ++thread) {
        std::ranges::transform(sums, counters.row(thread), sums.begin(), std::plus());
    }
    return sums;
}

/// A bin of magnitudes is the exponent and the first six bits of the fraction.
constexpr unsigned binShift = 46;
constexpr Index binCount = Index{1} << (63U - binShift);

Index binOf(double value)
{
    return static_cast<Index>(std::bit_cast<std::uint64_t>(std::abs(value)) >> binShift);
}

double floorOfBin(Index bin)
{
    return std::bit_cast<double>(static_cast<std::uint64_t>(bin) << binShift);
}

/// For each bin, the non-zero entries in it and above.
std::vector<Index> keptFromEachBin(const MatrixSource& source, const Progress& progress)
{
    Grid<Index> counters(threadCount(), binCount);
    forEachNonzeroRow(source, progress, "Sizing up the entries", [&](Index /*row*/, const SparseRow& entries) {
        const std::span<Index> bins = counters.row(threadIndex());
        for (const double value : entries.values) {
            ++bins[binOf(value)];
        }
    });
    std::vector<Index> kept = columnSums(counters);
    std::partial_sum(kept.rbegin(), kept.rend(), kept.rbegin());
    return kept;
}

} // namespace

TruncatedMatrix::TruncatedMatrix(SourcePtr source, double delta, Precision precision, const Progress& progress)
    : m_source(std::move(source)),
      m_smallestKept(std::max(delta, smallestSurvivor(precision))),
      m_precision(precision),
      m_keptInRows(m_source->rows())
{
    Grid<Index> inColumns(threadCount(), m_source->cols());
    std::vector<Index> nonzerosInRows(m_source->rows());
    forEachNonzeroRow(*m_source, progress, activity, [&](Index row, const SparseRow& entries) {
        const std::span<Index> columns = inColumns.row(threadIndex());
        Index kept = 0;
        for (std::size_t at = 0; at < entries.cols.size(); ++at) {
            if (std::abs(entries.values[at]) >= m_smallestKept) {
                ++columns[entries.cols[at]];
                ++kept;
            }
        }
        m_keptInRows[row] = kept;
        nonzerosInRows[row] = std::ssize(entries.cols);
    });
    m_keptInColumns = columnSums(inColumns);
    m_counts.kept = std::reduce(m_keptInRows.begin(), m_keptInRows.end());
    m_counts.dropped = std::reduce(nonzerosInRows.begin(), nonzerosInRows.end()) - m_counts.kept;
}

Index TruncatedMatrix::workWith(const TruncatedMatrix& right) const
{
    return std::inner_product(m_keptInColumns.begin(), m_keptInColumns.end(), right.m_keptInRows.begin(), Index{0});
}

CsrMatrix TruncatedMatrix::compressed(const Progress& progress) const
{
    // A column and a value, here and in the library's copy.
    constexpr Index bytesPerEntry = 24;
    const Index kept = m_counts.kept;
    if (kept > std::min<Index>(availableHostBytes() / bytesPerEntry, std::numeric_limits<std::int32_t>::max())) {
        throw MemoryError(fmt::format("the {} kept entries of {} do not fit in host memory", kept, m_source->name()));
    }
    CsrMatrix matrix{
        m_source->rows(), m_source->cols(), {0}, std::vector<std::int32_t>(kept), std::vector<double>(kept)};
    for (const Index inRow : m_keptInRows) {
        matrix.rowStarts.push_back(matrix.rowStarts.back() + static_cast<std::int32_t>(inRow));
    }
    forEachNonzeroRow(*m_source, progress, activity, [&](Index row, const SparseRow& entries) {
        Index next = matrix.rowStarts[row];
        for (std::size_t at = 0; at < entries.cols.size(); ++at) {
            if (std::abs(entries.values[at]) >= m_smallestKept) {
                matrix.columns[next] = entries.cols[at];
                matrix.values[next++] = entries.values[at];
            }
        }
        roundTo(m_precision, std::span(matrix.values).subspan(matrix.rowStarts[row], m_keptInRows[row]));
    });
    return matrix;
}

std::vector<double> spacedDeltas(const Problem& problem, Index count, const Progress& progress)
{
    constexpr double affordableWork = 4e9;
    const std::vector<Index> ofA = keptFromEachBin(*problem.a, progress);
    const std::vector<Index> ofB = problem.b == problem.a ? ofA : keptFromEachBin(*problem.b, progress);

    // The multiply-adds that each bin's δ would leave, if the kept entries were spread evenly.
    const Shape shape = problem.shape();
    const Index lowestBin = binOf(smallestSurvivor(problem.precision));
    const auto workAt = [&](Index bin) {
        return static_cast<double>(ofA[bin]) * static_cast<double>(ofB[bin]) / static_cast<double>(shape.k);
    };
    const double most = std::min(workAt(lowestBin), affordableWork);
    const double least = std::min(static_cast<double>(std::max({shape.m, shape.k, shape.n})), most);
    if (most == 0.0) {
        return {0.0};
    }

    std::vector<double> deltas;
    Index bin = binCount - 1;
    for (Index point = 0; point < count; ++point) {
        const double share = count == 1 ? 0.0 : static_cast<double>(count - 1 - point) / static_cast<double>(count - 1);
        const double wanted = most * std::pow(least / most, share);
        while (workAt(bin) < wanted) {
            --bin;
        }
        deltas.push_back(floorOfBin(bin));
    }
    deltas.erase(std::ranges::unique(deltas).begin(), deltas.end());
    return deltas;
}

} // namespace spamm
