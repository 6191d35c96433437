// Truncation beside SpAMM: the error of each against what it costs.

#include "compute/lab/studies/truncate/truncation.h"
#include "ui/figures/builders.h"
#include "ui/figures/comparison.h"
#include "ui/text/number_text.h"
#include "ui/text/summary.h"

#include <algorithm>

namespace spamm::ui {
namespace {

enum class Cost { Work, Time };

constexpr double millisecondsPerSecond = 1e3;
constexpr Style outOfMemoryStyle{Ink::Accent, Line::Dashed};

QString describe(const TruncationPoint& point)
{
    const auto entriesText = [](const EntryCounts& entries) {
        return QString("keeps %1 and drops %2").arg(countText(entries.kept), countText(entries.dropped));
    };
    return QString("Truncation at δ = %1: A %2 entries, B %3; non-zero ratio %4; %5")
        .arg(numberText(point.delta), entriesText(point.a), entriesText(point.b), percentText(point.nonzeroRatio),
             point.seconds ? numberText(1e3 * *point.seconds) + " ms" : "out of memory");
}

/// With a remark for each point of truncation.
Chart curvesOf(const TruncationStudy& study, Cost cost)
{
    const auto costOf = [cost](double work, double seconds) {
        return cost == Cost::Work ? work : millisecondsPerSecond * seconds;
    };
    Series spamm{"SpAMM", {Ink::Primary, Line::Solid, Mark::Dot}, {}, false, {}};
    for (const BenchPoint& point : study.spamm.points) {
        if (point.errorRelative) {
            spamm.points.push_back({costOf(point.validRatio, point.seconds), *point.errorRelative});
        }
    }
    Chart chart;
    const QString library = QString::fromStdString(study.library).section(' ', 0, 0);
    Series truncation{"truncation (" + library + ')', {Ink::Secondary, Line::Dashed, Mark::Ring}, {}, false, {}};
    for (const TruncationPoint& point : study.points) {
        if (point.seconds && point.errorRelative) {
            truncation.points.push_back({costOf(point.workRatio, *point.seconds), *point.errorRelative});
            chart.remarks.push_back({truncation.points.back(), describe(point)});
        }
    }
    chart.series = {std::move(spamm), std::move(truncation)};
    return chart;
}

/// Such a point has its work, but neither a time nor an error.
void markOutOfMemory(Chart& chart, const TruncationStudy& study, Cost cost)
{
    int count = 0;
    for (const TruncationPoint& point : study.points) {
        count += point.seconds ? 0 : 1;
        if (!point.seconds && cost == Cost::Work) {
            chart.guides.push_back({"out of memory", outOfMemoryStyle, Qt::Vertical, point.workRatio});
            chart.remarks.push_back({{point.workRatio, chart.y.valueAt(0.5)}, describe(point)});
        }
    }
    if (count > 0 && cost == Cost::Time) {
        chart.series.push_back(
            {QString("%1 more out of memory").arg(count), {Ink::Accent, Line::None, Mark::Ring}, {}, false, {}});
    }
}

template <Cost Across>
Figure truncationChart(const State& state, const Results& results)
{
    constexpr Cost cost = Across;
    const auto* found = state.found<TruncationStudy>("truncate");
    if (!found) {
        return notTimed(state, results, "truncate",
                        QString("Error against %1, for SpAMM and for\ndropping small entries")
                            .arg(cost == Cost::Work ? "work" : "time"));
    }
    const TruncationStudy& study = *found;
    Chart chart = curvesOf(study, cost);
    AxisFitter errors("Relative error", true);
    includeSeries(errors, chart);
    chart.y = errors.axis();
    markOutOfMemory(chart, study, cost);
    if (cost == Cost::Time && study.spamm.denseSeconds) {
        chart.guides.push_back({"dense (" + denseName(study.spamm) + ')',
                                {Ink::Neutral, Line::Dotted},
                                Qt::Vertical,
                                millisecondsPerSecond * *study.spamm.denseSeconds});
    }

    AxisFitter costs(cost == Cost::Work ? "Work (share of dense multiply-adds)" : "Time (ms)", true);
    for (const Series& series : chart.series) {
        for (const Point& point : series.points) {
            costs.include(point.x);
        }
    }
    for (const Guide& guide : chart.guides) {
        costs.include(guide.value);
    }
    chart.x = costs.axis(0.04);
    // An exact product is drawn at the foot of the axis.
    for (Remark& remark : chart.remarks) {
        remark.point = {std::max(remark.point.x, chart.x.range.low), std::max(remark.point.y, chart.y.range.low)};
    }
    return {{}, std::move(chart), {}};
}

} // namespace

std::vector<FigureKind> truncationFigures()
{
    return {
        {"truncation-by-work", Place::Error, "Truncation", "Truncation and SpAMM: error against work",
         "Truncation drops the entries below δ and multiplies sparse matrices. At equal error, the curve further left "
         "does less arithmetic.",
         truncationChart<Cost::Work>, Study::Truncation},
        {"truncation-by-time", Place::Speed, "Truncation time", "Truncation and SpAMM: error against time",
         "At equal error, the curve further left is faster. Truncation's time leaves out the dropping; SpAMM's "
         "includes its norms.",
         truncationChart<Cost::Time>, Study::Truncation}};
}

} // namespace spamm::ui
