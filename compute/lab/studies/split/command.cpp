#include "compute/lab/studies/shared.h"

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

void predictSplits(Prepared& /*prepared*/, Record& record, const Progress& /*progress*/)
{
    const Index devices = record.request.count("count", usualDeviceCount);
    Splits splits = allSplits(record.cut.maps.validInRows, devices);
    record.tables = {imbalancesOf(splits), loadsOf(splits, devices)};
    record.csv = sharesOf(splits, devices);
    record.findings = std::move(splits);
}

} // namespace

/// Finds a vector of DeviceSplit, in the order of allSplitKinds.
StudyDefinition splitStudy()
{
    return {.name = "split",
            .summary = "Predict how evenly several devices would share the product",
            .details = "A load is a number of valid products, and the imbalance is the largest over the mean.",
            .reach = Reach::NormMaps,
            .cut = CutUse::Required,
            .parameters = {{"count", "N",
                            fmt::format("The number of devices, up to {} (default: {})", maxDevices, usualDeviceCount),
                            checkCount}},
            .csvHelp = "Write each device's load and tile rows, as CSV",
            .run = predictSplits};
}

} // namespace spamm
