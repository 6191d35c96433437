#include "app/cli/command.h"
#include "app/cli/cut_report.h"
#include "app/cli/product_options.h"

namespace spamm::cli {
namespace {

class Analyze final : public Command {
public:
    Syntax syntax() override
    {
        Syntax own{"analyze", "Find the threshold, the workload and the error bound, without multiplying", "", {}};
        m_cut.addTo(own);
        return m_product.around(std::move(own));
    }

    Report run(Console& console) override
    {
        const Cut cut = m_cut.cut();
        const std::shared_ptr<const Analysis> analysis = m_product.analyse(m_cut.outputs(), console, cut);
        Report report;
        m_cut.evaluate(*analysis, report, console);
        report.add(m_product.reordering().fields());
        warnIfBelowEstimatedFloor(cut, *analysis, console);
        return report;
    }

private:
    ProductOptions m_product;
    CutOptions m_cut;
};

} // namespace

std::unique_ptr<Command> makeAnalyze()
{
    return std::make_unique<Analyze>();
}

} // namespace spamm::cli
