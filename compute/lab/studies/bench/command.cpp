#include "compute/lab/studies/bench/benchmark.h"
#include "compute/lab/studies/shared.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace spamm {
namespace {

constexpr std::array defaultRatios{0.01, 0.03, 0.1, 0.3, 1.0};

void checkErrors(std::span<const double> errors)
{
    for (const double error : errors) {
        validate(Cut::error(error));
    }
}

void checkCuts(const Request& request)
{
    if (request.parameters.size() + (request.cut ? 1 : 0) > 1) {
        throw InputError("give only one of --ratios, --errors, --ratio, --threshold, --max-error and --error");
    }
}

/// Of several errors, those that the precision cannot reach are left out, so that one list serves all precisions.
std::vector<Cut> cutsOf(Prepared& prepared, Record& record, const Progress& progress)
{
    const Request& request = record.request;
    if (request.cut && !request.cut->needsMatrices()) {
        return {*request.cut};
    }
    if (!request.cut && !request.parameters.contains("errors")) {
        return ratioCuts(request.numbers("ratios", {defaultRatios.begin(), defaultRatios.end()}));
    }
    std::vector<double> errors = request.cut ? std::vector{request.cut->value} : request.numbers("errors");
    std::ranges::sort(errors, std::greater());
    std::vector<Cut> cuts;
    try {
        for (const double error : errors) {
            cuts.push_back(Cut::threshold(prepared.thresholdFor(Cut::error(error), request.measuring, progress)));
        }
    } catch (const AimOutOfReach& refusal) {
        if (cuts.empty()) {
            throw;
        }
        record.notes.push_back(fmt::format("left out: {}", refusal.what()));
    }
    return cuts;
}

void timeProducts(Prepared& prepared, Record& record, const Progress& progress)
{
    const Measuring& measuring = record.request.measuring;
    const std::vector<Cut> cuts = cutsOf(prepared, record, progress);
    const Benchmark benchmark = benchmarkOf(prepared.measurement(progress), cuts,
                                            {measuring.drop, measuring.measure, hearer<Benchmark>(record)}, progress);

    noteOnBaseline(benchmark.denseSeconds, record);
    report(benchmark, record);
}

} // namespace

/// Finds a Benchmark, which its listener hears as it grows.
StudyDefinition benchStudy()
{
    return {.name = "bench",
            .summary = "Time the product against the dense one",
            .details =
                "Each time is a median after warm-up, and covers the norm maps, the scheduling and the product.\n"
                "The dense product is that of cuBLAS on a GPU. On the CPU it is the faster of OpenBLAS's and our own.",
            .cut = CutUse::Optional,
            .takesMeasuring = true,
            .takesLists = true,
            .parameters = {ratiosParameter(
                               fmt::format("Or several target ratios (default: {})", fmt::join(defaultRatios, ","))),
                           {"errors", "R,R,...", "Or several relative errors", checkErrors}},
            .csvHelp = "Write the points, as CSV",
            .check = checkCuts,
            .run = timeProducts};
}

} // namespace spamm
