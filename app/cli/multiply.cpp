#include "app/cli/command.h"
#include "app/cli/cut_report.h"
#include "app/cli/product_options.h"
#include "compute/io/matrix_writer.h"

namespace spamm::cli {
namespace {

class Multiply final : public Command {
public:
    Syntax syntax() override
    {
        Syntax own{"multiply", "Compute the product, and measure its error against fp64", "", {}};
        m_cut.addTo(own);
        addPathOption(own, "--output", m_output, "Write the product, as .npy, .mtx or .csv");
        return m_product.around(std::move(own));
    }

    Report run(Console& console) override
    {
        const Cut cut = m_cut.cut();
        if (m_output) {
            requireMatrixFormat(*m_output);
        }
        std::vector<OptionalPath> outputs = m_cut.outputs();
        outputs.push_back(m_output);
        const std::shared_ptr<const Analysis> analysis = m_product.analyse(outputs, console, cut);

        Report report;
        const double threshold = m_cut.evaluate(*analysis, report, console).summary.threshold;
        report.add(m_product.reordering().fields());
        Measurement measurement(analysis, console.progress());
        const MeasuredError error = measurement.multiply(threshold, console.progress());
        report.add(errorFields(error));
        if (m_output) {
            writeMatrix(*m_output, *m_product.reordering().inGivenOrder(measurement.result()), console.progress());
        }
        warnIfBelowMeasuredFloor(cut, error, measurement, console);
        return report;
    }

private:
    ProductOptions m_product;
    CutOptions m_cut;
    OptionalPath m_output;
};

} // namespace

std::unique_ptr<Command> makeMultiply()
{
    return std::make_unique<Multiply>();
}

} // namespace spamm::cli
