#include "compute/matrix/measuring/measurement.h"

#include "compute/core/norm.h"
#include "compute/matrix/guards/tiny_products.h"
#include "compute/matrix/team/dealt_rows_source.h"
#include "compute/matrix/team/loaded_team.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compute/sources/sparse_source.h"
#include <algorithm>
#include <cmath>
#include <utility>

namespace spamm {
namespace {

using Share = LoadedTeam::Share;

MeasuredError exactError(LoadedTeam& team, const Problem& problem, bool mapErrors, const Progress& progress)
{
    std::vector<ErrorSums> sums(team.shareCount());
    std::vector<RowCells<double>> tileErrors(mapErrors ? problem.tiles().m : 0);
    team.onEach(progress, [&](Share& share, const Progress& own) {
        std::vector<RowCells<double>> ofShare(mapErrors ? share.tileRows.size() : 0);
        sums[share.number] = share.problem.compareWithExact(ofShare, own);
        for (std::size_t row = 0; row < ofShare.size(); ++row) {
            tileErrors[share.tileRows[row]] = std::move(ofShare[row]);
        }
    });
    MeasuredError error = errorOf(totalOf(sums), problem.shape());
    if (mapErrors) {
        error.perTile = {std::move(tileErrors), problem.tiles().n};
    }
    return error;
}

MeasuredError probedError(LoadedTeam& team, const Problem& problem, const Progress& progress)
{
    const Grid<double> vectors = gaussianVectors(problem.b->cols());
    std::vector<std::vector<ErrorSums>> ofShares(team.shareCount());
    team.onEach(progress,
                [&](Share& share, const Progress& own) { ofShares[share.number] = share.problem.probe(vectors, own); });
    std::vector<ErrorSums> ofVectors(vectors.cols());
    for (const std::vector<ErrorSums>& ofShare : ofShares) {
        for (std::size_t vector = 0; vector < ofShare.size(); ++vector) {
            ofVectors[vector].add(ofShare[vector]);
        }
    }
    return errorOfProbes(ofVectors, problem.shape());
}

ResultFigures runOnce(LoadedTeam& team, const MultiplyOptions& options, Precision precision, const Progress& progress)
{
    std::vector<ResultFigures> ofShares(team.shareCount());
    const double seconds = team.onEach(progress, [&](Share& share, const Progress& own) {
        ofShares[share.number] = share.problem.multiply({.threshold = options.threshold,
                                                         .drop = options.drop,
                                                         .precision = precision,
                                                         .rowsElsewhere = share.rowsElsewhere,
                                                         .renewNorms = options.benchmark},
                                                        options.keepResult, own);
    });
    ResultFigures figures;
    for (const ResultFigures& ofShare : ofShares) {
        addFigures(figures, ofShare);
    }
    if (!options.benchmark || team.shareCount() > 1) {
        figures.seconds = seconds;
    }
    return figures;
}

/// None where it does not fit.
std::optional<double> denseSecondsOf(LoadedTeam& team, DenseKernel kernel, const Progress& progress)
{
    std::vector<std::unique_ptr<DenseProduct>> products;
    for (Share& share : team.shares()) {
        if (!products.emplace_back(share.problem.denseProduct(kernel, progress))) {
            return std::nullopt;
        }
    }
    const auto run = [&] {
        return products.size() == 1 ? products.front()->run(progress)
                                    : team.onEach(progress, [&](Share& share, const Progress& own) {
                                          products[share.number]->run(own);
                                      });
    };
    return timingOf(run).median;
}

} // namespace

std::string DeviceTeam::name() const
{
    std::vector<std::string> names(devices.size());
    std::ranges::transform(devices, names.begin(), &Device::name);
    return names.size() == 1 ? names.front() : fmt::format("{} ({} split)", fmt::join(names, " + "), nameOf(split));
}

void validateDrop(double drop)
{
    if (!std::isfinite(drop) || drop < 0.0) {
        throw InputError(fmt::format("the drop tolerance must be finite and not negative, but is {}", drop));
    }
}

Measurement::Measurement(const std::shared_ptr<const Analysis>& analysis, const Progress& progress)
    : Measurement(analysis, {{analysis->sharedDevice()}}, progress)
{
}

Measurement::Measurement(std::shared_ptr<const Analysis> analysis, DeviceTeam team, const Progress& progress)
    : m_analysis(std::move(analysis)),
      m_team(std::move(team)),
      m_scale(std::make_unique<ProductScale>(m_analysis, progress)),
      m_loaded(std::make_unique<LoadedTeam>(m_scale->analysis(), m_team))
{
    m_loaded->dealFor(0.0, progress);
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
           options.drop == last.options.drop &&
           std::ranges::all_of(m_loaded->shares(), [](const Share& share) { return share.problem.holdsResult(); });
}

ProductOutcome Measurement::multiplyLoaded(const MultiplyOptions& options, const Progress& progress)
{
    const std::optional<LastProduct> last = std::exchange(m_last, std::nullopt);
    const Problem& problem = m_analysis->problem();
    m_loaded->dealFor(options.threshold, progress);
    MemoryTally& memory = m_team.devices.front()->memory();
    memory.restartPeak();

    ProductOutcome outcome;
    const auto run = [&] {
        return (outcome.figures = runOnce(*m_loaded, options, problem.precision, progress)).seconds;
    };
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
        std::vector<DealtRows> parts;
        for (Share& share : m_loaded->shares()) {
            const SourcePtr part = share.problem.takeResult();
            parts.push_back({m_loaded->shareCount() > 1 ? onHost(part, progress) : part, share.tileRows});
        }
        outcome.result = joinedRows(std::move(parts), problem.a->rows(), problem.tile);
    }
    return outcome;
}

MeasuredError Measurement::roundingFloor(const Progress& progress)
{
    m_loaded->dealFor(0.0, progress);
    for (Share& share : m_loaded->shares()) {
        share.problem.defer({.rowsElsewhere = share.rowsElsewhere});
    }
    return m_scale->down(errorOfLast({}, progress).value_or(MeasuredError{}));
}

std::vector<double> Measurement::skippingErrors(std::span<const double> thresholds, const Progress& progress)
{
    m_loaded->dealFor(0.0, progress);
    std::vector<double> scaled(thresholds.size());
    std::ranges::transform(thresholds, scaled.begin(), [&](double threshold) { return m_scale->up(threshold); });
    Grid<double> ofShares(std::ssize(thresholds), m_loaded->shareCount());
    m_loaded->onEach(progress, [&](Share& share, const Progress& own) {
        const std::vector<double> errors = share.problem.skippingErrors(scaled, own);
        for (Index point = 0; point < ofShares.rows(); ++point) {
            requireFinite(errors[point], m_analysis->problem().precision);
            ofShares(point, share.number) = errors[point];
        }
    });
    std::vector<double> errors(thresholds.size());
    for (Index point = 0; point < ofShares.rows(); ++point) {
        errors[point] = m_scale->down(euclideanNorm(ofShares.row(point)));
    }
    return errors;
}

DenseTiming Measurement::fastestDense(const Progress& progress)
{
    m_loaded->dealEvenly(progress);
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
    m_loaded->prepareReferences(progress);
    MeasuredError error = options.measure == Measure::Probe
                              ? probedError(*m_loaded, problem, progress)
                              : exactError(*m_loaded, problem, options.mapErrors, progress);
    requireFinite(error.frobenius, problem.precision);
    return error;
}

} // namespace spamm
