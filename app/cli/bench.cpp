#include "app/cli/command.h"
#include "app/cli/product_options.h"
#include "compute/run/result_csv.h"

#include <fmt/format.h>

namespace spamm::cli {
namespace {

Listing listingOf(const Benchmark& benchmark)
{
    Listing points{"points", {}};
    for (const BenchPoint& point : benchmark.points) {
        points.rows.push_back({{"target_ratio", "target ratio", point.targetRatio, Unit::Percent},
                               {"valid_ratio", "valid ratio", point.validRatio, Unit::Percent},
                               {"seconds", "time", point.seconds, Unit::Seconds},
                               {"speedup", "speed-up over dense", point.speedup, Unit::Times},
                               {"skipping_speedup", "over ratio 1", point.skippingSpeedup, Unit::Times},
                               {"error_relative", "relative error", point.errorRelative}});
    }
    return points;
}

class Bench final : public Command {
public:
    Syntax syntax() override
    {
        Syntax own{"bench",
                   "Time the product against the dense library",
                   "Each time is a median after warm-up, and covers the norm maps, the scheduling and the product.\n"
                   "The dense library is cuBLAS on a GPU and OpenBLAS on the CPU.",
                   {}};
        addRatiosOption(own, m_ratios, fmt::format("The target ratios (default: {})", fmt::join(m_ratios, ",")));
        addPathOption(own, "--csv", m_csv, "Write the points, as CSV");
        return m_product.around(std::move(own));
    }

    Report run(Console& console) override
    {
        const std::shared_ptr<const Analysis> analysis = m_product.analyse({m_csv}, console);
        const Benchmark benchmark = Measurement(analysis, console.progress()).bench(m_ratios, console.progress());
        if (m_csv) {
            writeBenchCsv(*m_csv, benchmark);
        }

        Report report;
        report.add(problemFields(*analysis));
        report.add({{"arithmetic", "arithmetic", benchmark.arithmetic},
                    {"dense_library", "dense library", benchmark.denseLibrary},
                    {"dense_seconds", "time of dense product", benchmark.denseSeconds, Unit::Seconds},
                    {"full_seconds", "time at ratio 1", benchmark.fullSeconds, Unit::Seconds}});
        report.addListing(listingOf(benchmark));
        return report;
    }

private:
    ProductOptions m_product;
    std::vector<double> m_ratios{0.01, 0.03, 0.1, 0.3, 1.0};
    OptionalPath m_csv;
};

} // namespace

std::unique_ptr<Command> makeBench()
{
    return std::make_unique<Bench>();
}

} // namespace spamm::cli
