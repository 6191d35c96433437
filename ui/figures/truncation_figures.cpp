// Truncation beside SpAMM: the error of each against what it costs.

#include "ui/figures/builders.h"
#include "ui/figures/comparison.h"
#include "ui/text/study_text.h"
#include "ui/text/summary.h"

#include <algorithm>

namespace spamm::ui {
namespace {

enum class Cost { Work, Time };

constexpr double millisecondsPerSecond = 1e3;
constexpr Style outOfMemoryStyle{Ink::Accent, Line::Dashed};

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

Figure truncationChart(const State& state, const Results& results, Cost cost)
{
    if (!results.truncation) {
        if (state.truncationWanted || results.isRecorded() || !results.measurementFailure.isEmpty()) {
            return unmeasured(state, results);
        }
        return {{},
                Absence{QString("Error against %1, for SpAMM and for\ndropping small entries")
                            .arg(cost == Cost::Work ? "work" : "time")},
                {}};
    }
    const TruncationStudy& study = *results.truncation;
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

Figure truncationByWorkChart(const State& state, const Results& results)
{
    return truncationChart(state, results, Cost::Work);
}

Figure truncationByTimeChart(const State& state, const Results& results)
{
    return truncationChart(state, results, Cost::Time);
}

} // namespace spamm::ui
