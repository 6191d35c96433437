#include "compute/lab/studies/shared.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

namespace spamm {
namespace {

constexpr const char* details = R"(A is the weights, O × (I·H·W), and B is im2col of the input.
A tensor is a 4-D .npy file or a generator, such as relu:1x64x56x56 or random:64x64x3x3,decay=0.9,seed=1.
  random is uniform from -1 to 1, relu is its positive part, and decay scales channel c by decay^c.)";

Fields stageFields(const MeasuredError& error)
{
    Fields fields = errorFields(error);
    fields.push_back({"norm_approx", "norm of result", error.normApprox});
    return fields;
}

/// A row for the errors before MReLU, and one for those after it.
Table tableOf(const ConvErrors& errors)
{
    std::vector<Column> columns{{"stage"}};
    for (const Field& field : stageFields(errors.beforeMrelu)) {
        columns.push_back({field.key});
    }
    Table table("errors", columns);
    const auto addStage = [&table](const std::string& stage, const MeasuredError& error) {
        std::vector<Value> row{stage};
        for (const Field& field : stageFields(error)) {
            row.push_back(field.value);
        }
        table.add(row);
    };
    addStage("before_mrelu", errors.beforeMrelu);
    if (errors.afterMrelu) {
        addStage("after_mrelu", *errors.afterMrelu);
    }
    return table;
}

void convolve(Prepared& prepared, Record& record, const Progress& progress)
{
    const Request& request = record.request;
    const ConvLayer& layer = *prepared.operands().layer;
    ConvErrors errors = measureConv(prepared.measurement(progress),
                                    {.threshold = record.cut.summary.threshold,
                                     .mapErrors = request.wanted.errorMap,
                                     .keepResult = request.wanted.result},
                                    request.problem.mreluBias(), progress);
    record.add({{"output_shape", "output, NOHW", fmt::format("{}", fmt::join(layer.outputShape(), "x"))}});
    record.add(stageFields(errors.last()));
    if (errors.afterMrelu) {
        for (const Field& field : stageFields(errors.beforeMrelu)) {
            record.add({{field.key + "_before_mrelu", field.label + ", before MReLU", field.value}});
        }
    }
    if (const SourcePtr output = std::exchange(errors.output, nullptr)) {
        record.tensor = layer.outputOf(*output, progress);
    }
    record.csv = tableOf(errors);
    warnIfAboveMaximum(errors.beforeMrelu, 0.0, prepared, record.request.cut.value_or(Cut()), record, progress);
    record.findings = std::move(errors);
}

} // namespace

/// Finds ConvErrors.
StudyDefinition convStudy()
{
    return {.name = "conv",
            .summary = "Compute a convolution layer, and measure its error against fp64",
            .details = details,
            .inputs = Inputs::Layer,
            .cut = CutUse::Required,
            .resultHelp = "Write the output, NOHW, as .npy",
            .csvHelp = "Write the errors, as CSV",
            .run = convolve};
}

} // namespace spamm
