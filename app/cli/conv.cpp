#include "app/cli/command.h"
#include "app/cli/cut_report.h"
#include "app/cli/product_options.h"
#include "compute/run/study_csv.h"

#include <fmt/format.h>

#include <algorithm>

namespace spamm::cli {
namespace {

constexpr std::string_view footer = R"(A is the weights, O × (I·H·W), and B is im2col of the input.
A tensor is a 4-D .npy file or a generator, such as relu:1x64x56x56 or random:64x64x3x3,decay=0.9,seed=1.
  random is uniform from -1 to 1, relu is its positive part, and decay scales channel c by decay^c.

)";

ConvSpec exampleFrom(std::string_view name)
{
    const auto examples = convExamples();
    const auto* example = std::ranges::find(examples, name, &ConvExample::name);
    if (example == examples.end()) {
        throw InputError(
            fmt::format("unknown example '{}': choose {} or {}", name, examples[0].name, examples[1].name));
    }
    return example->spec;
}

Fields beforeMreluFields(const MeasuredError& error)
{
    Fields fields = errorFields(error);
    for (Field& field : fields) {
        field.key += "_before_mrelu";
        field.label += ", before MReLU";
    }
    return fields;
}

class Conv final : public Command {
public:
    Syntax syntax() override
    {
        Syntax own{"conv", "Compute a convolution layer, and measure its error against fp64", std::string(footer), {}};
        own.options = {{"--input", "X", "The input, NCHW", [this](const std::string& text) { m_input = text; }},
                       {"--weights", "W", "The weights, OIHW", [this](const std::string& text) { m_weights = text; }},
                       {"--stride", "S", "The step between windows (default: 1)",
                        [this](const std::string& text) { m_stride = wholeNumberFrom(text, 1); }},
                       {"--pad", "P", "Zeros around each image (default: 0)",
                        [this](const std::string& text) { m_pad = wholeNumberFrom(text, 0); }},
                       {"--example", "NAME", "Take what is not given from a generated layer: 1x1 or 3x3",
                        [this](const std::string& text) { m_defaults = exampleFrom(text); }},
                       {"--mrelu", "BIAS", "Apply max(y, 0) + BIAS, and report the errors before and after it",
                        [this](const std::string& text) { m_epilogue.mreluBias = numberFrom(text); }}};
        m_cut.addTo(own);
        addPathOption(own, "--output", m_output, "Write the output, NOHW, as .npy");
        addPathOption(own, "--csv", m_csv, "Write the errors, as CSV");
        m_engine.addTo(own);
        return own;
    }

    Report run(Console& console) override
    {
        const Cut cut = m_cut.cut();
        const ConvSpec spec = checkedSpec();
        DevicePtr backend = m_engine.startBackend(console);
        const ConvLayer layer(spec, console.progress());
        const auto analysis = m_engine.analyse(std::move(backend), {layer.a(), layer.b()}, console);

        Report report;
        const double threshold = m_cut.evaluate(*analysis, report, console).summary.threshold;
        Measurement measurement(analysis, console.progress());
        const ConvErrors errors = measureConv(measurement, threshold, m_epilogue, console.progress());
        report.add({{"output_shape", "output, NOHW", fmt::format("{}", fmt::join(layer.outputShape(), "x"))}});
        report.add(errorFields(errors.last()));
        if (errors.afterMrelu) {
            report.add(beforeMreluFields(errors.beforeMrelu));
        }
        if (m_output) {
            writeNpy(*m_output, layer.outputOf(*measurement.result(), console.progress()), console.progress());
        }
        if (m_csv) {
            writeConvCsv(*m_csv, errors);
        }
        warnIfBelowMeasuredFloor(cut, errors.beforeMrelu, measurement, console);
        return report;
    }

private:
    /// Refuses what can be refused before any work.
    ConvSpec checkedSpec() const
    {
        ConvSpec spec{m_input.value_or(m_defaults.input), m_weights.value_or(m_defaults.weights),
                      m_stride.value_or(m_defaults.stride), m_pad.value_or(m_defaults.pad)};
        if (spec.input.empty() || spec.weights.empty()) {
            throw InputError("give both --input and --weights, or an --example");
        }
        if (m_output && m_output->extension() != ".npy") {
            throw InputError(
                fmt::format("{}: the output has four dimensions, so it must be a .npy file", m_output->string()));
        }
        std::vector<OptionalPath> outputs = m_cut.outputs();
        outputs.insert(outputs.end(), {m_output, m_csv});
        std::vector<std::string> files{spec.input, spec.weights};
        std::erase_if(files, isTensorSpec);
        protectInputs(outputs, files);
        return spec;
    }

    ConvSpec m_defaults;
    std::optional<std::string> m_input;
    std::optional<std::string> m_weights;
    std::optional<Index> m_stride;
    std::optional<Index> m_pad;
    Epilogue m_epilogue;
    EngineOptions m_engine;
    CutOptions m_cut;
    OptionalPath m_output;
    OptionalPath m_csv;
};

} // namespace

std::unique_ptr<Command> makeConv()
{
    return std::make_unique<Conv>();
}

} // namespace spamm::cli
