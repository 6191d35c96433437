#include "app/cli/command.h"
#include "app/cli/cut_report.h"
#include "app/cli/product_options.h"
#include "compute/run/study_csv.h"

#include <fmt/core.h>

namespace spamm::cli {
namespace {

Listing imbalancesOf(const std::vector<DeviceSplit>& splits)
{
    Listing listing{"splits", {}};
    for (const DeviceSplit& split : splits) {
        listing.rows.push_back({{"split", "split", std::string(nameOf(split.kind))},
                                {"predicted_imbalance", "predicted imbalance", split.imbalance}});
    }
    return listing;
}

Listing loadsOf(const std::vector<DeviceSplit>& splits, Index devices)
{
    Listing listing{"predicted_loads", {}};
    for (Index device = 0; device < devices; ++device) {
        Fields& row = listing.rows.emplace_back(Fields{{"device", "predicted load of device", device}});
        for (const DeviceSplit& split : splits) {
            const std::string name(nameOf(split.kind));
            row.push_back({name, name, split.loads[device]});
        }
    }
    return listing;
}

class Split final : public Command {
public:
    Syntax syntax() override
    {
        Syntax own{"split",
                   "Predict how evenly several devices would share the product",
                   "A load is a number of valid products, and the imbalance is the largest over the mean.\n",
                   {{"--count", "N", fmt::format("The number of devices, up to {} (default: {})", maxDevices, m_count),
                     [this](const std::string& text) {
                         m_count = wholeNumberFrom(text, 1);
                         requireDeviceCount(m_count);
                     }}}};
        m_cut.addTo(own);
        addPathOption(own, "--csv", m_csv, "Write each device's load and tile rows, as CSV");
        return m_product.around(std::move(own));
    }

    Report run(Console& console) override
    {
        std::vector<OptionalPath> outputs = m_cut.outputs();
        outputs.push_back(m_csv);
        const std::shared_ptr<const Analysis> analysis = m_product.analyse(outputs, console, m_cut.cut());
        Report report;
        const std::vector<DeviceSplit> splits =
            allSplits(m_cut.evaluate(*analysis, report, console).maps.workload, m_count);
        if (m_csv) {
            writeSplitCsv(*m_csv, splits);
        }
        report.addListing(imbalancesOf(splits));
        report.addListing(loadsOf(splits, m_count));
        return report;
    }

private:
    ProductOptions m_product;
    CutOptions m_cut;
    Index m_count = 8;
    OptionalPath m_csv;
};

} // namespace

std::unique_ptr<Command> makeSplit()
{
    return std::make_unique<Split>();
}

} // namespace spamm::cli
