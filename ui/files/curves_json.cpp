#include "ui/files/curves_json.h"

#include "ui/text/number_text.h"

namespace spamm::ui {
namespace {

QJsonObject toJson(const Benchmark& benchmark)
{
    QJsonArray points;
    for (const BenchPoint& point : benchmark.points) {
        points << QJsonObject{{"target_ratio", point.targetRatio},
                              {"valid_ratio", point.validRatio},
                              {"seconds", point.seconds},
                              {"speedup", point.speedup},
                              {"error_relative", ui::toJson(point.errorRelative)}};
    }
    return {{"device", toQString(benchmark.device)},
            {"dense_library", toQString(benchmark.denseLibrary)},
            {"dense_seconds", benchmark.denseSeconds},
            {"points", points}};
}

Benchmark benchmarkFrom(const JsonFields& json)
{
    Benchmark benchmark;
    benchmark.device = json.text("device").toStdString();
    benchmark.denseLibrary = json.text("dense_library").toStdString();
    benchmark.denseSeconds = json.number("dense_seconds");
    for (const JsonFields& fields : json.objects("points")) {
        BenchPoint& point = benchmark.points.emplace_back();
        point.targetRatio = fields.number("target_ratio");
        point.validRatio = fields.number("valid_ratio");
        point.seconds = fields.number("seconds");
        point.speedup = fields.number("speedup");
        point.errorRelative = fields.optionalNumber("error_relative");
    }
    return benchmark;
}

} // namespace

QJsonObject toJson(const Curves& curves)
{
    QJsonArray points;
    for (std::size_t index = 0; index < curves.ratios.size(); ++index) {
        const auto& [target, summary] = curves.ratios[index];
        points << QJsonObject{
            {"target_ratio", target},
            {"threshold", summary.threshold},
            {"valid_products", qint64{summary.validProducts}},
            {"valid_ratio", summary.validRatio},
            {"error_bound", summary.errorBound},
            {"skipping_error", curves.sweep ? curves.sweep->points.at(index).skippingError : QJsonValue()}};
    }
    return {{"matrices", curves.matrices},
            {"tile", qint64{edgeOf(curves.tile)}},
            {"precision", toQString(nameOf(curves.precision))},
            {"device", curves.device},
            {"total_products", qint64{curves.totalProducts}},
            {"nonzero_ratio", curves.nonzeroRatio},
            {"norm_exact", curves.sweep ? curves.sweep->normExact : QJsonValue()},
            {"rounding_floor", toJson(curves.roundingFloor)},
            {"points", points},
            {"bench", curves.benchmark ? toJson(*curves.benchmark) : QJsonValue()}};
}

QJsonArray toJson(const std::vector<Curves>& pins)
{
    QJsonArray list;
    for (const Curves& pin : pins) {
        list << toJson(pin);
    }
    return list;
}

Curves curvesFrom(const JsonFields& json)
{
    Curves curves;
    curves.matrices = json.text("matrices");
    curves.tile = tileSizeOf(json.count("tile"));
    curves.precision = parsePrecision(json.text("precision").toStdString());
    curves.device = json.text("device");
    curves.totalProducts = json.count("total_products");
    curves.nonzeroRatio = json.number("nonzero_ratio");
    curves.roundingFloor = json.optionalNumber("rounding_floor");
    if (json.has("norm_exact")) {
        curves.sweep = Sweep{json.number("norm_exact"), {}};
    }
    for (const JsonFields& point : json.objects("points")) {
        curves.ratios.push_back({point.number("target_ratio"),
                                 {point.number("threshold"), point.count("valid_products"), point.number("valid_ratio"),
                                  point.number("error_bound")}});
        if (curves.sweep) {
            curves.sweep->points.push_back({curves.ratios.back(), point.number("skipping_error")});
        }
    }
    if (curves.ratios.empty()) {
        JsonFields::refuse("points", "a list of at least one point");
    }
    if (json.has("bench")) {
        curves.benchmark = benchmarkFrom(json.object("bench"));
    }
    return curves;
}

} // namespace spamm::ui
