#include "app/cli/command.h"
#include "app/cli/cut_report.h"
#include "app/cli/product_options.h"
#include "compute/run/result_csv.h"

#include <fmt/core.h>

#include <chrono>

namespace spamm::cli {
namespace {

constexpr Index defaultPoints = 16;

Index pointsFrom(std::string_view text)
{
    const Index points = wholeNumberFrom(text, 1);
    if (points > maxSweepPoints) {
        throw InputError(fmt::format("{} points are more than the limit of {}", points, maxSweepPoints));
    }
    return points;
}

Listing listingOf(const Sweep& sweep)
{
    Listing points{"points", {}};
    for (const SweepPoint& point : sweep.points) {
        Fields& row = points.rows.emplace_back(cutFields(point.cut.summary));
        row.insert(row.begin(), {"target_ratio", "target ratio", point.cut.targetRatio, Unit::Percent});
        row.push_back({"skipping_error", "skipping error", point.skippingError});
    }
    return points;
}

class SweepCommand final : public Command {
public:
    Syntax syntax() override
    {
        Syntax own{"sweep", "Trace the skipping error and its bound against the target ratio", "", {}};
        addRatiosOption(own, m_ratios, "The target ratios");
        own.options.push_back({"--points", "N",
                               fmt::format("Or so many targets, spaced logarithmically (default: {})", defaultPoints),
                               [this](const std::string& text) { m_points = pointsFrom(text); }});
        addPathOption(own, "--csv", m_csv, "Write the points, as CSV");
        return m_product.around(std::move(own));
    }

    Report run(Console& console) override
    {
        if (m_points && !m_ratios.empty()) {
            throw InputError("give only one of --ratios and --points");
        }
        const std::shared_ptr<const Analysis> analysis = m_product.analyse({m_csv}, console);
        const std::vector<double> targets =
            m_ratios.empty() ? analysis->spacedTargets(m_points.value_or(defaultPoints)) : m_ratios;
        Measurement measurement(analysis, console.progress());

        const auto start = std::chrono::steady_clock::now();
        const Sweep sweep = measurement.sweep(targets, console.progress());
        const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
        if (m_csv) {
            writeSweepCsv(*m_csv, sweep);
        }

        Report report;
        report.add(problemFields(*analysis));
        report.add({{"norm_exact", "norm of exact product", sweep.normExact},
                    {"seconds", "time of the sweep", elapsed.count(), Unit::Seconds}});
        report.addListing(listingOf(sweep));
        return report;
    }

private:
    ProductOptions m_product;
    std::vector<double> m_ratios;
    std::optional<Index> m_points;
    OptionalPath m_csv;
};

} // namespace

std::unique_ptr<Command> makeSweep()
{
    return std::make_unique<SweepCommand>();
}

} // namespace spamm::cli
