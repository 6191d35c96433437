#include "compute/lab/studies/shared.h"
#include "compute/lab/studies/split/prediction.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace spamm {
namespace {

using Splits = std::vector<DeviceSplit>;

void checkCount(std::span<const double> numbers)
{
    requireDeviceCount(soleCount(numbers));
}

Table imbalancesOf(const Splits& splits)
{
    Table table("splits", {{"split", "split"}, {"predicted_imbalance", "predicted imbalance"}});
    for (const DeviceSplit& split : splits) {
        table.add({std::string(nameOf(split.kind)), split.imbalance});
    }
    return table;
}

Table loadsOf(const Splits& splits, Index devices)
{
    std::vector<Column> columns{{"device", "predicted load of device"}};
    for (const DeviceSplit& split : splits) {
        const std::string name(nameOf(split.kind));
        columns.push_back({name, name});
    }
    Table table("predicted_loads", columns);
    for (Index device = 0; device < devices; ++device) {
        std::vector<Value> row{device};
        for (const DeviceSplit& split : splits) {
            row.emplace_back(split.loads[device]);
        }
        table.add(row);
    }
    return table;
}

/// A row for each split and device.
Table sharesOf(const Splits& splits, Index devices)
{
    Table table("shares", {{"split"}, {"device"}, {"predicted_load"}, {"predicted_imbalance"}, {"tile_rows"}});
    for (const DeviceSplit& split : splits) {
        for (Index device = 0; device < devices; ++device) {
            table.add({std::string(nameOf(split.kind)), device, split.loads[device], split.imbalance,
                       fmt::format("{}", fmt::join(split.rowsOf(device), " "))});
        }
    }
    return table;
}

void checkRate(std::span<const double> numbers)
{
    if (numbers.size() != 1 || !std::isfinite(numbers.front()) || numbers.front() <= 0.0) {
        throw InputError(fmt::format("expected one positive number, but found {}", fmt::join(numbers, ",")));
    }
}

void checkRanks(std::span<const double> numbers)
{
    constexpr Index most = 1 << 16;
    for (const double number : numbers) {
        if (soleCount({&number, 1}) > most) {
            throw InputError(fmt::format("a prediction takes up to {} ranks, not {}", most, number));
        }
    }
}

void checkSplit(const Request& request)
{
    const auto& given = request.parameters;
    if (given.contains("bandwidth") != given.contains("rate") || (given.contains("ranks") && !given.contains("rate"))) {
        throw InputError("a prediction of the time needs both --bandwidth and --rate");
    }
    if (given.contains("rate") && request.problem.symmetric) {
        throw InputError("the time is predicted for a whole product; leave out --symmetric");
    }
}

Table timesOf(const Analysis& analysis, const Record& record, const Progress& progress)
{
    const Request& request = record.request;
    const auto on = [&](double ranks) {
        return predictOn({static_cast<Index>(ranks), 1e9 * request.numbers("bandwidth").front(),
                          1e12 * request.numbers("rate").front()},
                         analysis, record.cut, progress);
    };
    Table table("predicted_times", {{"ranks", "ranks"},
                                    {"valid_products", "most products"},
                                    {"bytes", "most traffic", Unit::Bytes},
                                    {"product_seconds", "products", Unit::Seconds},
                                    {"exchange_seconds", "exchange", Unit::Seconds},
                                    {"seconds", "predicted time", Unit::Seconds},
                                    {"speedup", "over one rank", Unit::Times}});
    const double ofOne = on(1).seconds();
    for (const double ranks : request.numbers("ranks", {8, 64, 512})) {
        const Prediction one = on(ranks);
        table.add({static_cast<Index>(ranks), one.validProducts, one.bytes, one.productSeconds, one.exchangeSeconds,
                   one.seconds(), one.seconds() > 0.0 ? std::optional(ofOne / one.seconds()) : none});
    }
    return table;
}

void predictSplits(Prepared& prepared, Record& record, const Progress& progress)
{
    const Index devices = record.request.count("count", usualDeviceCount);
    Splits splits = allSplits(record.cut.maps.validInRows, devices);
    record.tables = {imbalancesOf(splits), loadsOf(splits, devices)};
    if (record.request.parameters.contains("rate")) {
        record.tables.push_back(timesOf(*prepared.analysis(), record, progress));
    }
    record.csv = sharesOf(splits, devices);
    record.findings = std::move(splits);
}

} // namespace

/// Finds a vector of DeviceSplit, in the order of allSplitKinds.
StudyDefinition splitStudy()
{
    return {
        .name = "split",
        .summary = "Predict how evenly, and how fast, several devices would share the product",
        .details = "A load is a number of valid products, and the imbalance is the largest over the mean.",
        .reach = Reach::NormMaps,
        .cut = CutUse::Required,
        .parameters = {{"count", "N",
                        fmt::format("The number of devices, up to {} (default: {})", maxDevices, usualDeviceCount),
                        checkCount},
                       {"bandwidth", "GB/S", "Also predict the time on ranks that are linked at this speed", checkRate},
                       {"rate", "TFLOP/S", "The speed of each rank on valid products, which spamm explain measures",
                        checkRate},
                       {"ranks", "N,N,...", "How many ranks to predict the time for (default: 8,64,512)", checkRanks}},
        .csvHelp = "Write each device's load and tile rows, as CSV",
        .check = checkSplit,
        .run = predictSplits};
}

} // namespace spamm
