#include "compute/lab/studies/truncate/truncation.h"

#include "compute/matrix/measuring/reference.h"
#include "compute/sources/sparse_source.h"
#include "compute/sources/tile_pattern.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace spamm {
namespace {

/// Holds a sparse library's results against the same reference as SpAMM's.
class ExactProduct {
public:
    ExactProduct(const Analysis& analysis, const Progress& progress)
        : m_analysis(analysis),
          m_reference(analysis.sharedDevice(), analysis.problem(), referenceGuideOf(analysis, progress), {}, progress)
    {
    }

    MeasuredError errorIn(const CsrMatrix& approx, const Progress& progress) const
    {
        const TileSize tile = m_analysis.problem().tile;
        const SparseSource source("the sparse product", {approx.cols,
                                                         {approx.rowStarts.begin(), approx.rowStarts.end()},
                                                         {approx.columns.begin(), approx.columns.end()},
                                                         {approx.values.begin(), approx.values.end()}});
        const SparseGrid<double> occupied = occupiedMap(source, tile, Precision::Fp64, 1.0);
        std::unique_ptr<DeviceMatrix> panel;
        const auto loadRows = [&](const Interval& rows) -> const DeviceMatrix& {
            const Block tiles{rows.first / edgeOf(tile), 0, tilesAlong(rows.count, tile), occupied.cols()};
            panel.reset();
            panel = m_analysis.device().load(source, {restricted(occupied, tiles)}, tile, Precision::Fp64, progress);
            return *panel;
        };
        return errorOf(m_reference.compare(loadRows, std::numeric_limits<double>::infinity(), {}, progress),
                       m_analysis.problem().shape());
    }

private:
    const Analysis& m_analysis;
    Reference m_reference;
};

TruncationPoint withProduct(TruncationPoint point, const CsrMatrix& a, const CsrMatrix& b, Precision precision,
                            const SparseMultiplier& multiplier, const ExactProduct& exact, const Progress& progress)
{
    {
        const SparseProduct first = multiplier.multiply(a, b, precision, progress);
        if (!std::ranges::all_of(first.c.values, [](double value) { return std::isfinite(value); })) {
            throw InputError(fmt::format("the sparse product overflows the fp32 sums of a product in {}; use fp64, or "
                                         "scale the matrices down",
                                         nameOf(precision)));
        }
        const MeasuredError error = exact.errorIn(first.c, progress);
        point.seconds = first.seconds;
        point.errorFrobenius = error.frobenius;
        point.errorRelative = error.relative;
    }

    // A long run needs neither a warm-up nor a median.
    constexpr double longRunSeconds = 0.5;
    if (point.seconds < longRunSeconds) {
        std::array<double, 3> seconds{};
        std::ranges::generate(seconds, [&] { return multiplier.multiply(a, b, precision, progress).seconds; });
        std::ranges::sort(seconds);
        point.seconds = seconds[1];
    }
    return point;
}

TruncationPoint pointAt(double delta, const Problem& problem, const SparseMultiplier& multiplier,
                        const ExactProduct& exact, const Progress& progress)
{
    const TruncatedMatrix a(problem.a, delta, problem.precision, progress);
    const TruncatedMatrix b =
        problem.b == problem.a ? a : TruncatedMatrix(problem.b, delta, problem.precision, progress);
    const auto [m, k, n] = problem.shape();
    TruncationPoint point{delta, a.counts(), b.counts(),
                          static_cast<double>(a.counts().kept + b.counts().kept) /
                              (static_cast<double>(m + n) * static_cast<double>(k)),
                          static_cast<double>(a.workWith(b)) / static_cast<double>(m * k) / static_cast<double>(n)};
    try {
        point = withProduct(point, a.compressed(progress), b.compressed(progress), ofEntries(problem.precision),
                            multiplier, exact, progress);
    } catch (const MemoryError&) {
        point.seconds.reset();
    }
    return point;
}

} // namespace

std::vector<TruncationPoint> truncationCurve(const Analysis& analysis, const SparseMultiplier& multiplier,
                                             std::span<const double> deltas, const Progress& progress)
{
    for (const double delta : deltas) {
        if (delta < 0.0 || !std::isfinite(delta)) {
            throw InputError(fmt::format("δ must be a finite number of at least 0, not {}", delta));
        }
    }
    const ExactProduct exact(analysis, progress);
    std::vector<TruncationPoint> points;
    for (const double delta : deltas) {
        progress.report("Timing truncation", static_cast<double>(points.size()) / static_cast<double>(deltas.size()));
        points.push_back(pointAt(delta, analysis.problem(), multiplier, exact, progress.silent()));
    }
    return points;
}

TruncationStudy studyTruncation(Measurement& measurement, std::span<const double> deltas,
                                std::span<const double> targetRatios, const Progress& progress)
{
    const Analysis& analysis = measurement.analysis();
    const std::unique_ptr<SparseMultiplier> multiplier = analysis.device().instruments().baselines().sparse();
    return {multiplier->library(), truncationCurve(analysis, *multiplier, deltas, progress),
            benchmarkOf(measurement, ratioCuts(targetRatios), {}, progress)};
}

Table csvOf(const TruncationStudy& study)
{
    std::vector<Column> columns;
    for (const char* key : {"method", "status", "work_ratio", "seconds", "error_relative", "target_ratio", "delta",
                            "kept_a", "dropped_a", "kept_b", "dropped_b", "nonzero_ratio"}) {
        columns.push_back({key});
    }
    Table both("methods", columns);
    for (const Table& own : tablesOf(study)) {
        for (std::size_t index = 0; index < own.rows(); ++index) {
            std::vector<Value> row{own.name(), "ok"};
            row.resize(columns.size());
            for (std::size_t col = 0; col < own.columns().size(); ++col) {
                if (const auto to = std::ranges::find(columns, own.columns()[col].key, &Column::key);
                    to != columns.end()) {
                    row[to - columns.begin()] = own.row(index)[col];
                }
            }
            both.add(std::move(row));
        }
    }
    return both;
}

} // namespace spamm
