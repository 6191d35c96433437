#include "ui/files/pins_json.h"

#include "compute/lab/findings_json.h"
#include "compute/lab/request_json.h"

#include <utility>

namespace spamm::ui {
namespace {

/// The sweep adds its errors to the points of the ratios.
void transferSweep(const JsonPlace& json, std::vector<RatioPoint>& ratios, std::optional<Sweep>& sweep)
{
    const std::vector<JsonPlace> points = json["points"].elements(ratios.size());
    if (points.empty()) {
        json["points"].refuse("a list of at least one point");
    }
    ratios.resize(points.size());
    if (json["norm_exact"].holds(sweep.has_value())) {
        Sweep& measured = sweep ? *sweep : sweep.emplace();
        transfer(json["norm_exact"], measured.normExact);
        measured.points.resize(points.size());
    }
    for (std::size_t index = 0; index < points.size(); ++index) {
        transfer(points[index], ratios[index]);
        if (sweep) {
            sweep->points[index].cut = ratios[index];
            transfer(points[index]["skipping_error"], sweep->points[index].skippingError);
        }
    }
}

} // namespace

void transferText(const JsonPlace& json, QString& text)
{
    std::string utf8 = text.toStdString();
    json.pass(utf8);
    text = QString::fromStdString(utf8);
}

void transferTextIfThere(const JsonPlace& json, QString& text)
{
    if (json.holds()) {
        transferText(json, text);
    }
}

void transfer(const JsonPlace& json, Curves& curves)
{
    // Taken apart, so that a new member does not compile until it is listed here.
    auto& [matrices, tile, precision, device, totalProducts, nonzeroRatio, ratios, sweep, measuring, roundingFloor,
           benchmark, folder, name, isFromRecord] = curves;
    transferText(json["matrices"], matrices);
    transfer(json["tile"], tile);
    transfer(json["precision"], precision);
    transferText(json["device"], device);
    transfer(json["total_products"], totalProducts);
    transfer(json["nonzero_ratio"], nonzeroRatio);
    transferSweep(json, ratios, sweep);
    transfer(json, measuring);
    transfer(json["rounding_floor"], roundingFloor);
    transfer(json["bench"], benchmark);
    transferTextIfThere(json["folder"], folder);
    transferTextIfThere(json["name"], name);
}

void transfer(const JsonPlace& json, Timings& timings)
{
    auto& [device, positiveProducts, largestProduct, normSample, curves, truncation, scaling, thresholds, advice,
           benchmarkTable, truncationTable, scalingTable, thresholdsTable] = timings;
    transferText(json["device"], device);
    transfer(json["positive_products"], positiveProducts);
    transfer(json["largest_product"], largestProduct);
    transfer(json["norm_sample"], normSample);
    transfer(json["curves"], curves);
    transfer(json["truncate"], truncation);
    transfer(json["scale"], scaling);
    transfer(json["thresholds"], thresholds);
    transfer(json["advise"], advice);
    transfer(json["csv"]["bench"], benchmarkTable);
    transfer(json["csv"]["truncate"], truncationTable);
    transfer(json["csv"]["scale"], scalingTable);
    transfer(json["csv"]["thresholds"], thresholdsTable);
}

std::string measuredJson(Session session)
{
    std::erase_if(session.pins, [](const Curves& pin) { return pin.isFromRecord; });
    if (!session.timings && session.pins.empty()) {
        return {};
    }
    // The other curves of the timings are computed again, and arrive only after the session has opened.
    std::optional<Benchmark> benchmark;
    if (session.timings) {
        benchmark = std::exchange(session.timings->curves, std::nullopt).value_or(Curves()).benchmark;
    }
    return JsonPlace::write({}, [&](const JsonPlace& json) {
        transfer(json["pins"], session.pins);
        transfer(json["timings"], session.timings);
        transfer(json["bench"], benchmark);
    });
}

} // namespace spamm::ui
