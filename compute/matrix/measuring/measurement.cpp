#include "compute/matrix/measuring/measurement.h"

#include "compute/matrix/guards/tiny_products.h"
#include "compute/matrix/measuring/loaded_problem.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

namespace spamm {
namespace {

MeasuredError exactError(LoadedProblem& loaded, const Problem& problem, bool mapErrors, const Progress& progress)
{
    std::vector<RowCells<double>> tileErrors(mapErrors ? problem.tiles().m : 0);
    MeasuredError error = errorOf(loaded.compareWithExact(tileErrors, progress), problem.shape());
    if (mapErrors) {
        error.perTile = {std::move(tileErrors), problem.tiles().n};
    }
    return error;
}

/// None where it does not fit.
std::optional<double> denseSecondsOf(LoadedProblem& loaded, DenseKernel kernel, const Progress& progress)
{
    const std::unique_ptr<DenseProduct> product = loaded.denseProduct(kernel, progress);
    return product ? std::optional(timingOf([&] { return product->run(progress); }).median) : std::nullopt;
}

} // namespace

void validateDrop(double drop)
{
    if (!std::isfinite(drop) || drop < 0.0) {
        throw InputError(fmt::format("the drop tolerance must be finite and not negative, but is {}", drop));
    }
}

Measurement::Measurement(std::shared_ptr<const Analysis> analysis, const Progress& progress)
    : m_analysis(std::move(analysis)),
      m_scale(std::make_unique<ProductScale>(m_analysis, progress)),
      m_loaded(std::make_unique<LoadedProblem>(m_analysis->sharedDevice(), m_scale->analysis()->problem(),
                                               m_scale->analysis()->maps(), progress))
{
}

Measurement::~Measurement() = default;

ProductOutcome Measurement::multiply(const MultiplyOptions& options, const Progress& progress)
{
    validate(Cut::threshold(options.threshold));
    validateDrop(options.drop);
    return m_scale->down(multiplyLoaded(m_scale->up(options), progress));
}

bool Measurement::canReuse(const LastProduct& last, const MultiplyOptions& options) const
{
    return options.mayReuseLast && !options.benchmark && options.threshold == last.options.threshold &&
           options.drop == last.options.drop && m_loaded->holdsResult();
}

ResultFigures Measurement::runOnce(const MultiplyOptions& options, const Progress& progress)
{
    const auto start = std::chrono::steady_clock::now();
    ResultFigures figures = m_loaded->multiply({.threshold = options.threshold,
                                                .drop = options.drop,
                                                .precision = m_analysis->problem().precision,
                                                .renewNorms = options.benchmark},
                                               options.keepResult, progress);
    if (!options.benchmark) {
        figures.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    return figures;
}

ProductOutcome Measurement::multiplyLoaded(const MultiplyOptions& options, const Progress& progress)
{
    const std::optional<LastProduct> last = std::exchange(m_last, std::nullopt);
    const Problem& problem = m_analysis->problem();
    MemoryTally& memory = m_analysis->device().memory();
    memory.restartPeak();

    ProductOutcome outcome;
    const auto run = [&] { return (outcome.figures = runOnce(options, progress)).seconds; };
    if (options.benchmark) {
        outcome.timing = timingOf(run);
        outcome.figures.seconds = outcome.timing.median;
    } else if (last && canReuse(*last, options)) {
        outcome.figures = last->figures;
        outcome.peakBytes = last->peakBytes;
    } else {
        run();
    }
    requireFinite(outcome.figures.norm, problem.precision);

    outcome.error = errorOfLast(options, progress);
    if (outcome.error && options.measure == Measure::Probe) {
        rescaleProbed(*outcome.error, outcome.figures.norm);
    }
    outcome.peakBytes = std::max(outcome.peakBytes, memory.peak());
    if (!options.benchmark) {
        m_last = {options, outcome.figures, outcome.peakBytes};
    }
    if (options.keepResult) {
        outcome.result = m_loaded->takeResult();
    }
    return outcome;
}

MeasuredError Measurement::roundingFloor(const Progress& progress)
{
    m_loaded->defer({});
    return m_scale->down(errorOfLast({}, progress).value_or(MeasuredError{}));
}

std::vector<double> Measurement::skippingErrors(std::span<const double> thresholds, const Progress& progress)
{
    std::vector<double> scaled(thresholds.size());
    std::ranges::transform(thresholds, scaled.begin(), [&](double threshold) { return m_scale->up(threshold); });
    std::vector<double> errors = m_loaded->skippingErrors(scaled, progress);
    for (double& error : errors) {
        requireFinite(error, m_analysis->problem().precision);
        error = m_scale->down(error);
    }
    return errors;
}

DenseTiming Measurement::fastestDense(const Progress& progress)
{
    const std::optional<double> ofLibrary = denseSecondsOf(*m_loaded, DenseKernel::OfLibrary, progress);
    const std::optional<double> own = denseSecondsOf(*m_loaded, DenseKernel::Own, progress);
    const Device& device = m_analysis->device();
    const bool isSyrk = denseIsSyrk(device, m_analysis->problem());
    if (own && (!ofLibrary || *own < *ofLibrary)) {
        return {isSyrk ? "our own SYRK" : "our own dense product", own};
    }
    return {device.instruments().baselines().denseLibrary() + (isSyrk ? " SYRK" : ""), ofLibrary};
}

std::optional<MeasuredError> Measurement::errorOfLast(const MultiplyOptions& options, const Progress& progress)
{
    if (options.measure == Measure::None) {
        return std::nullopt;
    }
    const Problem& problem = m_analysis->problem();
    if (!m_loaded->hasReference()) {
        m_loaded->prepareReference(referenceGuideOf(*m_scale->analysis(), progress), progress);
    }
    MeasuredError error =
        options.measure == Measure::Probe
            ? errorOfProbes(m_loaded->probe(gaussianVectors(problem.b->cols()), progress), problem.shape())
            : exactError(*m_loaded, problem, options.mapErrors, progress);
    requireFinite(error.frobenius, problem.precision);
    return error;
}

} // namespace spamm
