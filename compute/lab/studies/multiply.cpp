#include "compute/lab/studies/shared.h"

#include <utility>

namespace spamm {
namespace {

void multiply(Prepared& prepared, Record& record, const Progress& progress)
{
    const Request& request = record.request;
    const MultiplyOptions options{.threshold = record.cut.summary.threshold,
                                  .drop = request.measuring.drop,
                                  .measure = request.measuring.measure,
                                  .mapErrors = request.wanted.errorMap,
                                  .keepResult = request.wanted.result};
    ProductOutcome outcome = reportProduct(prepared, request.cut.value_or(Cut()), options, record, progress);
    if (const SourcePtr result = std::exchange(outcome.result, nullptr)) {
        record.result = record.reordering ? record.reordering->inGivenOrder(result) : result;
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
            .reordersByItself = true,
            .resultHelp = "Write the product: as .npz or .mtx, which stay sparse, or as .npy or .csv",
            .run = multiply};
}

} // namespace spamm
