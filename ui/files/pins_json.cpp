#include "ui/files/pins_json.h"

#include "compute/lab/records/saved_findings.h"
#include "ui/model/timings.h"

#include <utility>

void spamm::transfer(const JsonPlace& json, QString& text)
{
    std::string utf8 = text.toStdString();
    json.pass(utf8);
    text = QString::fromStdString(utf8);
}

namespace spamm::ui {
namespace {

/// The sweep adds its errors to the points of the ratios.
void transferSweep(const JsonPlace& json, std::vector<RatioPoint>& ratios, std::optional<Sweep>& sweep)
{
    transfer(json["points"], ratios);
    if (ratios.empty()) {
        json["points"].refuse("a list of at least one point");
    }
    if (json["norm_exact"].holds(sweep.has_value())) {
        transfer(json, sweep);
    }
}

} // namespace

void transfer(const JsonPlace& json, Curves& curves)
{
    // Taken apart, so that a new member does not compile until it is listed here.
    auto& [matrices, tile, precision, device, totalProducts, nonzeroRatio, ratios, sweep, measuring, roundingFloor,
           benchmark, folder, name, isFromRecord, request] = curves;
    transfer(json["matrices"], matrices);
    transfer(json["tile"], tile);
    transfer(json["precision"], precision);
    transfer(json["device"], device);
    transfer(json["total_products"], totalProducts);
    transfer(json["nonzero_ratio"], nonzeroRatio);
    transferSweep(json, ratios, sweep);
    transfer(json, measuring);
    transfer(json["rounding_floor"], roundingFloor);
    transfer(json["bench"], benchmark);
    transferIfThere(json["folder"], folder);
    transferIfThere(json["name"], name);
    transfer(json["request"], request);
}

void transfer(const JsonPlace& json, Timings& timings)
{
    Fingerprint& fingerprint = timings.fingerprint;
    transfer(json["device"], fingerprint.device);
    transfer(json["positive_products"], fingerprint.positiveProducts);
    transfer(json["largest_product"], fingerprint.largestProduct);
    transfer(json["norm_sample"], fingerprint.normSample);
    transfer(json["curves"], timings.curves);
    for (const std::string& study : savedStudies()) {
        if (json[study].holds(timings.findings.contains(study))) {
            transferFindings(json[study], study, timings.findings[study]);
        }
    }
    // Older sessions have tables too, and show by the lack of one that the benchmark was cut short.
    if (json.isRead() && json["csv"].holds() && timings.curves) {
        if (std::optional<Benchmark>& benchmark = timings.curves->benchmark) {
            benchmark->isPartial = json["csv"]["bench"].isNull();
        }
    }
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
