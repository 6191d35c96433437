#include "ui/files/pins_json.h"

#include "compute/run/findings_json.h"
#include "compute/run/request_json.h"

namespace spamm::ui {
namespace {

void transferText(const JsonPlace& json, QString& text)
{
    std::string utf8 = text.toStdString();
    json.pass(utf8);
    text = QString::fromStdString(utf8);
}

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

void transfer(const JsonPlace& json, Curves& curves)
{
    // Taken apart, so that a new member does not compile until it is listed here.
    auto& [matrices, tile, precision, device, totalProducts, nonzeroRatio, ratios, sweep, measuring, roundingFloor,
           benchmark] = curves;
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
}

std::string pinsJson(std::vector<Curves> pins)
{
    return JsonPlace::write({}, [&pins](const JsonPlace& json) { transfer(json, pins); });
}

} // namespace spamm::ui
