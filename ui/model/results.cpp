#include "ui/model/results.h"

#include <algorithm>
#include <cmath>

namespace spamm::ui {

TileMap normsOf(const std::shared_ptr<const NormMap>& map)
{
    return TileMap(std::shared_ptr<const SparseGrid<double>>(map, &map->norms));
}

MeasuredPoint pointOf(const std::any& findings, Index validProducts, const TablePtr& table)
{
    const auto errorOf = [=](const MeasuredError& error) {
        return PointError{validProducts, error.frobenius, error.relative, TileMap::of(error.perTile), nullptr, nullptr};
    };
    if (const auto* outcome = std::any_cast<ProductOutcome>(&findings)) {
        return {PointProduct{validProducts, outcome->figures, outcome->peakBytes},
                outcome->error ? std::optional(errorOf(*outcome->error)) : std::nullopt};
    }
    const auto errors = std::make_shared<const ConvErrors>(std::any_cast<ConvErrors>(findings));
    PointError error = errorOf(errors->beforeMrelu);
    error.ofLayer = errors;
    error.table = table;
    return {std::nullopt, error};
}

std::optional<Cut> Results::known(const Cut& cut) const
{
    if (!cut.needsMatrices()) {
        return cut;
    }
    if (isRecorded() && curves.benchmark) {
        for (const BenchPoint& point : curves.benchmark->points) {
            if (point.errorRelative && *point.errorRelative <= cut.value) {
                return Cut::threshold(point.threshold);
            }
        }
    }
    return aimed && aimed->cut == cut ? std::optional(Cut::threshold(aimed->threshold)) : std::nullopt;
}

const BenchPoint* Results::currentlyTimed() const
{
    if (!curves.benchmark) {
        return nullptr;
    }
    const std::vector<BenchPoint>& points = curves.benchmark->points;
    const auto point = std::ranges::find(points, outcome.summary.validRatio, &BenchPoint::validRatio);
    return point == points.end() ? nullptr : &*point;
}

std::optional<double> Results::currentRelativeError() const
{
    if (const PointError* measured = currentError()) {
        return measured->relative;
    }
    const BenchPoint* timed = currentlyTimed();
    return timed ? timed->errorRelative : std::nullopt;
}

bool Results::measureWith(const Measuring& wanted)
{
    if (settings.layer || isRecorded() || wanted == curves.measuring) {
        return false;
    }
    if (wanted.measure != curves.measuring.measure) {
        curves.roundingFloor.reset();
    }
    if (wanted.drop != curves.measuring.drop) {
        aimed.reset();
    }
    curves.measuring = wanted;
    curves.benchmark.reset();
    product.reset();
    error.reset();
    return true;
}

void Results::enter(const StoredRecord& record)
{
    if (const auto* sweep = record.found<Sweep>()) {
        curves.sweep = *sweep;
    }
    if (!settings.layer && record.request.measuring != curves.measuring) {
        return;
    }
    if (const auto* point = record.found<MeasuredPoint>()) {
        product = point->product;
        error = point->error;
    } else if (const auto* benchmark = record.found<Benchmark>()) {
        curves.benchmark = *benchmark;
        std::ranges::sort(curves.benchmark->points, {}, &BenchPoint::validRatio);
    }
}

bool isLiftedByTies(double targetRatio, Index validProducts, Index totalProducts)
{
    const double asked = std::max(1.0, std::round(targetRatio * static_cast<double>(totalProducts)));
    return static_cast<double>(validProducts) > 1.01 * asked;
}

} // namespace spamm::ui
