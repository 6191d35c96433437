#include "app/cli/command.h"
#include "app/cli/product_options.h"
#include "compute/io/number_text.h"
#include "compute/run/study_csv.h"

#include <fmt/core.h>

namespace spamm::cli {
namespace {

std::vector<double> deltasFrom(std::string_view text)
{
    std::vector<double> deltas;
    for (const std::string_view part : partsOf(text, ',')) {
        deltas.push_back(numberFrom(part));
    }
    return deltas;
}

Listing listingOf(const std::vector<TruncationPoint>& points)
{
    Listing listing{"truncation", {}};
    for (const TruncationPoint& point : points) {
        const std::optional<TruncatedProduct>& product = point.product;
        listing.rows.push_back(
            {{"delta", "truncation at δ", point.delta},
             {"kept_a", "kept of A", point.a.kept},
             {"dropped_a", "dropped of A", point.a.dropped},
             {"kept_b", "kept of B", point.b.kept},
             {"dropped_b", "dropped of B", point.b.dropped},
             {"nonzero_ratio", "non-zero", point.nonzeroRatio, Unit::Percent},
             {"work_ratio", "work", point.workRatio, Unit::Percent},
             {"seconds", "time", product ? std::optional(product->seconds) : std::nullopt, Unit::Seconds},
             {"error_frobenius", "", product ? std::optional(product->errorFrobenius) : std::nullopt},
             {"error_relative", "relative error", product ? product->errorRelative : std::nullopt},
             {"status", "status", std::string(statusOf(point))}});
    }
    return listing;
}

Listing listingOf(const Benchmark& benchmark)
{
    Listing listing{"spamm", {}};
    for (const BenchPoint& point : benchmark.points) {
        listing.rows.push_back({{"target_ratio", "SpAMM at target ratio", point.targetRatio, Unit::Percent},
                                {"work_ratio", "work", point.validRatio, Unit::Percent},
                                {"seconds", "time", point.seconds, Unit::Seconds},
                                {"error_relative", "relative error", point.errorRelative}});
    }
    return listing;
}

class Truncate final : public Command {
public:
    Syntax syntax() override
    {
        Syntax own{"truncate",
                   "Compare with dropping small entries and multiplying sparse matrices",
                   "The sparse library is cuSPARSE on a GPU and Eigen on the CPU. Its time leaves out the dropping;\n"
                   "SpAMM's includes the norm maps. Work is the share of the dense product's multiply-adds.",
                   {{"--deltas", "D,D,...", "Drop the entries of magnitude below each of these",
                     [this](const std::string& text) { m_deltas = deltasFrom(text); }}}};
        addRatiosOption(own, m_ratios, "SpAMM's target ratios");
        own.options.push_back({"--points", "N",
                               fmt::format("Points for a list that is not given (default: {})", m_points),
                               [this](const std::string& text) { m_points = wholeNumberFrom(text, 1); }});
        addPathOption(own, "--csv", m_csv, "Write the points of both methods, as CSV");
        return m_product.around(std::move(own));
    }

    Report run(Console& console) override
    {
        const std::shared_ptr<const Analysis> analysis = m_product.analyse({m_csv}, console);
        const std::vector<double> spaced = analysis->spacedTargets(m_points);
        const TruncationStudy study = studyTruncation(
            analysis, m_deltas.empty() ? spacedDeltas(analysis->problem(), m_points, console.progress()) : m_deltas,
            m_ratios.empty() ? spaced : m_ratios, console.progress());
        if (m_csv) {
            writeTruncationCsv(*m_csv, study);
        }

        Report report;
        report.add(problemFields(*analysis));
        report.add({{"sparse_library", "sparse library", study.library},
                    {"dense_seconds", "time of dense product", study.spamm.denseSeconds, Unit::Seconds}});
        report.addListing(listingOf(study.points));
        report.addListing(listingOf(study.spamm));
        return report;
    }

private:
    ProductOptions m_product;
    std::vector<double> m_deltas;
    std::vector<double> m_ratios;
    Index m_points = defaultTruncationPoints;
    OptionalPath m_csv;
};

} // namespace

std::unique_ptr<Command> makeTruncate()
{
    return std::make_unique<Truncate>();
}

} // namespace spamm::cli
