#include "compute/matrix/multiply.h"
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

void multiplyComplex(const DevicePtr& device, const Operands& operands, Record& record, const Progress& progress)
{
    const Request& request = record.request;
    const ProblemSettings& problem = request.problem;
    // As for real ones, the default is fp32 wherever that is wide enough.
    const auto operand = [](const OpenedSource& opened) { return engine::Matrix(opened.source, Precision::Fp32); };
    engine::Answer answer = engine::multiply(operand(operands.a), operand(operands.b),
                                             {device, request.cut.value_or(Cut()), problem.tile,
                                              request.namesPrecision ? std::optional(problem.precision) : std::nullopt,
                                              request.reorderIfGiven(), request.measuring, problem.symmetric},
                                             progress);
    static_cast<Report&>(record) = std::move(answer.report);
    record.result = request.wanted.result ? answer.matrix.onHost(progress).entries() : nullptr;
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
            .run = multiply,
            .runComplex = multiplyComplex};
}

} // namespace spamm
