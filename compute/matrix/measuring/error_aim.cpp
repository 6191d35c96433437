#include "compute/matrix/measuring/error_aim.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace spamm {
namespace {

/// Inverts ProductIndex::normBelow, to a few percent of the threshold.
double thresholdForNorm(const ProductCounts& products, double norm)
{
    // Skipping products up to t leaves a norm between t and t·√count.
    double low = norm / std::sqrt(products.positive());
    double high = justAbove(products.largest());
    while (low > 0.0 && high > 1.02 * low) {
        const double middle = std::sqrt(low) * std::sqrt(high);
        (products.normBelow(middle) <= norm ? low : high) = middle;
    }
    return std::min(low, products.largest());
}

/// The product at one threshold, and its relative error.
struct Trial {
    double threshold = 0.0;
    Index kept = 0;
    double expected = 0.0; ///< The norm of the skipped norm products, to which the error is about proportional.
    double error = 0.0;
    double uncertainty = 0.0;
    double normExact = 0.0;
    double dropError = 0.0;

    /// Between these the true error lies, all but certainly.
    double most() const { return error * (uncertainty > 0.0 ? 1.02 + 6 * uncertainty : 1.0); }
    double least() const { return error * (1.0 - 2 * uncertainty); }
};

/// Closes in on the aim from both sides. Each trial tells by what factor the norm maps misjudge the error.
class Search {
public:
    Search(const AimedProduct& product, const ErrorAim& aim, const Progress& progress)
        : m_product(product), m_products(product.products), m_aim(aim), m_progress(progress)
    {
    }

    double run()
    {
        // A loose cut is cheap, and shows the factor as well as the right one does.
        constexpr double looser = 8.0;
        std::optional<double> next = guessedThreshold(m_products, std::min(looser * m_aim.relative, 0.5));
        while (next) {
            const Trial trial = tryAt(*next);
            if (trial.most() > m_aim.relative) {
                m_tooLoose = trial;
            } else if (trial.most() >= 0.5 * m_aim.relative && trial.least() > m_aim.relative / 3) {
                return trial.threshold;
            } else {
                m_tooTight = trial;
            }
            if (!m_tooTight && isAtFloor(trial)) {
                return endAtFloor(trial);
            }
            next = untried(proposedAfter(trial));
        }
        return m_tooTight ? m_tooTight->threshold : endAtFloor(tryAt(0.0));
    }

private:
    Trial tryAt(double threshold)
    {
        m_progress.report("Finding the cut for the error", 1.0 - std::pow(0.5, m_trials++));
        const ProductOutcome outcome = m_product.measureAt(threshold, m_progress.silent());
        const MeasuredError error = outcome.error.value_or(MeasuredError{});
        return {threshold,
                m_products.countValid(threshold),
                threshold > 0.0 ? m_products.normBelow(threshold) : 0.0,
                error.relative.value_or(std::numeric_limits<double>::infinity()),
                error.uncertainty,
                error.normExact,
                outcome.figures.dropError};
    }

    double proposedAfter(const Trial& last) const
    {
        constexpr int trialsBeforeBisecting = 5;
        if (m_tooLoose && m_tooTight && m_trials >= trialsBeforeBisecting) {
            return m_products.nthLargest((m_tooLoose->kept + m_tooTight->kept + 1) / 2);
        }
        double factor = std::clamp(0.85 * m_aim.relative / last.most(), 1e-4, 1e2);
        if (m_trials == 1 && factor < 1.0) {
            // The more products a tile has, the more their errors add up, and the slower the error falls.
            factor = std::pow(factor, 1.05);
        }
        if (m_trials > 2 && !(m_tooLoose && m_tooTight)) {
            // Rounding or dropping hides the skipping error, so the steps must grow.
            factor *= std::pow(m_tooTight ? 2.0 : 0.25, m_trials - 2);
        }
        return thresholdForNorm(m_products, std::max(last.expected, last.threshold) * factor);
    }

    /// The threshold, or the nearest one that keeps other products than the trials on either side. None if there is no
    /// cut between those.
    std::optional<double> untried(double threshold) const
    {
        const Index fewest = m_tooLoose ? m_tooLoose->kept + 1 : 1;
        const Index most = m_tooTight ? m_tooTight->kept - 1 : m_products.positive();
        if (fewest > most) {
            return std::nullopt;
        }
        if (const Index kept = m_products.countValid(threshold); kept < fewest) {
            threshold = m_products.nthLargest(fewest);
        } else if (kept > most) {
            threshold = justAbove(m_products.nthLargest(most + 1));
        }
        const Index kept = m_products.countValid(threshold);
        return kept >= fewest && kept <= most ? std::optional(threshold) : std::nullopt;
    }

    /// Whether no more products could help, which is known long before all of them are computed.
    bool isAtFloor(const Trial& trial) const
    {
        const double error = trial.error * trial.normExact;
        const double negligible = error / 20;
        const bool roundingFollowsCut =
            m_product.precision == Precision::Mixed && trial.threshold * std::sqrt(trial.kept) > negligible;
        return !roundingFollowsCut && trial.expected <= negligible && m_product.boundAt(trial.threshold) <= negligible;
    }

    double endAtFloor(const Trial& floor) const
    {
        const double error = floor.error * (1.0 + 3 * floor.uncertainty);
        if (error <= m_aim.relative) {
            return floor.threshold;
        }
        if (floor.dropError > 0.7 * floor.error * floor.normExact) {
            throw AimOutOfReach(fmt::format("dropping the tiles below {:g} leaves a relative error of {:.2g}, which is "
                                            "above the aim of {:g}; lower the drop tolerance",
                                            m_aim.drop, error, m_aim.relative));
        }
        throw AimOutOfReach(fmt::format("a relative error of {:g} is below the rounding floor of {}, which is {:.2g} "
                                        "here; {}",
                                        m_aim.relative, nameOf(m_product.precision), error, remedyFor(floor.error)));
    }

    std::string_view remedyFor(double floor) const
    {
        const auto reaches = [&](Precision other) {
            // Long sums add to the rounding of the entries, which is all that a coarser precision shows.
            constexpr double margin = 16.0;
            const double amplified = std::max(1.0, floor / unitRoundoff(m_product.precision));
            return unitRoundoff(other) < unitRoundoff(m_product.precision) &&
                   margin * amplified * unitRoundoff(other) <= m_aim.relative;
        };
        if (reaches(Precision::Fp32)) {
            return "choose fp32";
        }
        if (isWide(m_product.precision)) {
            return "no precision is finer";
        }
        return reaches(Precision::Fp64) ? "choose mixed or fp64" : "even fp64 may not reach it";
    }

    const AimedProduct& m_product;
    const ProductCounts& m_products;
    ErrorAim m_aim;
    const Progress& m_progress;
    int m_trials = 0;
    std::optional<Trial> m_tooLoose;
    std::optional<Trial> m_tooTight;
};

} // namespace

double guessedThreshold(const ProductCounts& products, double relativeError)
{
    return products.positive() > 0
               ? thresholdForNorm(products, relativeError * products.normBelow(justAbove(products.largest())))
               : 0.0;
}

Measure measureForSearch(const ProductCounts& products, TileSize tile)
{
    constexpr double fewOperations = 1e8;
    const double operations = static_cast<double>(products.positive()) * std::pow(edgeOf(tile), 3);
    return operations <= fewOperations ? Measure::Exact : Measure::Probe;
}

double thresholdForError(Measurement& measurement, const ErrorAim& aim, const Progress& progress,
                         const MeasureAt& measureAt)
{
    const Analysis& analysis = measurement.analysis();
    const Measure measure = measureForSearch(analysis.products(), analysis.problem().tile);
    const MeasureAt itself = [&](double threshold, const Progress& own) {
        return measurement.multiply({.threshold = threshold, .drop = aim.drop, .measure = measure}, own);
    };
    const auto boundAt = [&](double threshold) {
        return analysis.evaluate(Cut::threshold(threshold), CutMaps::None, progress.silent()).summary.errorBound;
    };
    return thresholdForError(
        {analysis.products(), analysis.problem().precision, boundAt, measureAt ? measureAt : itself}, aim, progress);
}

double thresholdForError(const AimedProduct& product, const ErrorAim& aim, const Progress& progress)
{
    validate(Cut::error(aim.relative));
    return Search(product, aim, progress).run();
}

} // namespace spamm
