#include "compute/run/studies/shared.h"
#include "compute/studies/benchmark.h"

#include <fmt/format.h>

namespace spamm {
namespace {

constexpr std::array defaultRatios{0.01, 0.03, 0.1, 0.3, 1.0};
constexpr std::size_t csvColumns = 6;

Table tableOf(const Benchmark& benchmark, const Measuring& measuring)
{
    const std::array errorLabels{"relative error", "relative error (estimate)", ""};
    Table table("points", {{"target_ratio", "target ratio", Unit::Percent},
                           {"valid_ratio", "valid ratio", Unit::Percent},
                           {"seconds", "time", Unit::Seconds},
                           {"speedup", benchmark.denseSeconds ? "speed-up over dense" : "", Unit::Times},
                           {"skipping_speedup", "over ratio 1", Unit::Times},
                           {"error_relative", errorLabels.at(static_cast<std::size_t>(measuring.measure))},
                           {"threshold"},
                           {"stored_tiles", "stored tiles"},
                           {"drop_error", measuring.drop > 0.0 ? "drop error" : ""}});
    for (const BenchPoint& point : benchmark.points) {
        table.add({point.targetRatio, point.validRatio, point.seconds, point.speedup, point.skippingSpeedup,
                   point.errorRelative, point.threshold, point.storedTiles, point.dropError});
    }
    return table;
}

void checkCuts(const Request& request)
{
    if (request.cut && request.parameters.contains("ratios")) {
        throw InputError("give only one of --ratios, --ratio, --threshold and --max-error");
    }
}

void timeProducts(Prepared& prepared, Record& record, const Progress& progress)
{
    const Request& request = record.request;
    const Measuring& measuring = request.measuring;
    const std::vector<Cut> cuts =
        request.cut ? std::vector{*request.cut}
                    : ratioCuts(request.numbers("ratios", {defaultRatios.begin(), defaultRatios.end()}));
    const Benchmark benchmark =
        benchmarkOf(prepared.measurement(progress), cuts, {measuring.drop, measuring.measure}, progress);

    record.add({{"measure", "measure", std::string(nameOf(measuring.measure))},
                {"drop", "drop tolerance", measuring.drop},
                {"arithmetic", "arithmetic", benchmark.arithmetic},
                {"dense_library", "dense library", benchmark.denseLibrary},
                {"dense_seconds", "time of dense product", benchmark.denseSeconds, Unit::Seconds},
                {"full_seconds", "time at ratio 1", benchmark.fullSeconds, Unit::Seconds}});
    noteIfNoDenseTime(benchmark.denseSeconds, record);
    record.csv = record.tables.emplace_back(tableOf(benchmark, measuring)).leading(csvColumns);
    record.findings = benchmark;
}

} // namespace

/// Finds a Benchmark.
StudyDefinition benchStudy()
{
    return {.name = "bench",
            .summary = "Time the product against the dense library",
            .details =
                "Each time is a median after warm-up, and covers the norm maps, the scheduling and the product.\n"
                "The dense library is cuBLAS on a GPU and OpenBLAS on the CPU.",
            .cut = CutUse::Optional,
            .takesMeasuring = true,
            .parameters = {ratiosParameter(
                fmt::format("Or several target ratios (default: {})", fmt::join(defaultRatios, ",")))},
            .csvHelp = "Write the points, as CSV",
            .check = checkCuts,
            .run = timeProducts};
}

} // namespace spamm
