#include "compute/lab/commands/shared.h"

#include <fmt/format.h>

#include <utility>

namespace spamm {
namespace {

/// The search goes by probes, whose margin leaves this all but impossible.
void warnIfAboveAim(const MeasuredError& error, Record& record)
{
    const std::optional<Cut>& cut = record.request.cut;
    if (cut && cut->kind == Cut::Kind::Error && error.relative > cut->value) {
        record.warnings.push_back(fmt::format("the error is above --error {:g}; ask for a smaller one", cut->value));
    }
}

void multiply(Prepared& prepared, Record& record, const Progress& progress)
{
    const Request& request = record.request;
    ProductOutcome outcome = prepared.measurement(progress).multiply({.threshold = record.cut.summary.threshold,
                                                                      .drop = request.measuring.drop,
                                                                      .measure = request.measuring.measure,
                                                                      .mapErrors = request.wanted.errorMap,
                                                                      .keepResult = request.wanted.result,
                                                                      .mayReuseLast = true},
                                                                     progress);
    const ProductFigures& figures = outcome.figures;
    record.add({{"measure", "measure", std::string(nameOf(request.measuring.measure))}});
    record.add(errorFields(outcome.error));
    record.add({{"norm_approx", "norm of result", outcome.error ? outcome.error->normApprox : figures.norm},
                {"drop", "drop tolerance", request.measuring.drop},
                {"drop_error", "drop error", figures.dropError},
                {"stored_tiles", "stored tiles of result", figures.storedTiles},
                {"arithmetic", "arithmetic", figures.arithmetic},
                {"seconds", "time of product", figures.seconds, Unit::Seconds},
                {"peak_bytes", "peak memory", outcome.peakBytes, Unit::Bytes}});
    if (const SourcePtr result = std::exchange(outcome.result, nullptr)) {
        record.result = record.reordering ? record.reordering->inGivenOrder(result) : result;
    }
    if (outcome.error) {
        warnIfAboveMaximum(*outcome.error, figures.dropError, prepared, record, progress);
        warnIfAboveAim(*outcome.error, record);
    } else {
        warnIfBelowEstimatedFloor(prepared, record, progress);
    }
    record.findings = std::move(outcome);
}

} // namespace

/// Finds a ProductOutcome.
StudyDefinition multiplyStudy()
{
    return {.name = "multiply",
            .summary = "Compute the product, and measure its error against fp64",
            .cut = CutUse::Required,
            .takesMeasuring = true,
            .resultHelp = "Write the product: as .npz or .mtx, which stay sparse, or as .npy or .csv",
            .run = multiply};
}

} // namespace spamm
