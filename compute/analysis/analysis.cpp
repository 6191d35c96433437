#include "compute/analysis/analysis.h"

#include "compute/core/norm.h"
#include "compute/core/parallel.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

namespace spamm {
namespace {

void requireAnalysable(const Problem& problem)
{
    const MatrixSource& a = *problem.a;
    const MatrixSource& b = *problem.b;
    if (a.cols() != b.rows()) {
        throw InputError(fmt::format("A is {}×{} and B is {}×{}: B needs {} rows, one for each column of A{}", a.rows(),
                                     a.cols(), b.rows(), b.cols(), a.cols(),
                                     &a == &b ? "; only a square matrix can be multiplied by itself" : ""));
    }
    requireMapFits(a.rows(), a.cols(), problem.tile);
    requireMapFits(b.rows(), b.cols(), problem.tile);
    requireMapFits(a.rows(), b.cols(), problem.tile);
}

std::shared_ptr<const NormMap> checkedNormMap(const Device& backend, const MatrixSource& source,
                                              const Problem& problem, const Progress& progress)
{
    auto map = std::make_shared<const NormMap>(backend.normMap(source, problem.tile, problem.precision, progress));
    requireFits(problem.precision, map->largestEntry, source.name());
    if (std::ranges::max(map->norms.cells()) > largestTileNorm) {
        throw InputError(fmt::format("{} has a tile whose norm is above the limit of {:g} (its largest entry is {:g}); "
                                     "scale the matrix down",
                                     source.name(), largestTileNorm, map->largestEntry));
    }
    return map;
}

NormMaps normMapsOf(const Device& backend, const Problem& problem, const Progress& progress)
{
    requireAnalysable(problem);
    const auto a = checkedNormMap(backend, *problem.a, problem, progress);
    return {a, problem.a == problem.b ? a : checkedNormMap(backend, *problem.b, problem, progress)};
}

} // namespace

void requireMapFits(Index rows, Index cols, TileSize tile)
{
    const auto fits = [&](TileSize tried) { return tilesAlong(rows, tried) <= maxMapCells / tilesAlong(cols, tried); };
    if (!fits(tile)) {
        const auto* fitting = std::ranges::find_if(allTileSizes, fits);
        throw InputError(fmt::format("a {}×{} matrix is too large for tiles of {}: a map may have at most {} cells; {}",
                                     rows, cols, edgeOf(tile), maxMapCells,
                                     fitting == allTileSizes.end() ? "no tile size fits"
                                                                   : fmt::format("tiles of {} fit", edgeOf(*fitting))));
    }
}

ShapeCheck operandCheck(TileSize tile, const SourcePtr& left)
{
    return [tile, left](Index rows, Index cols) {
        requireMapFits(rows, cols, tile);
        requireMapFits(left ? left->rows() : 1, cols, tile);
    };
}

Analysis::Analysis(DevicePtr backend, Problem problem, const Progress& progress)
    : m_backend(std::move(backend)),
      m_problem(std::move(problem)),
      m_maps(normMapsOf(*m_backend, m_problem, progress)),
      m_products(m_maps, progress),
      m_counter(m_backend->workloadCounter(m_maps))
{
}

double Analysis::nonzeroRatio() const
{
    return static_cast<double>(m_products.positive()) / static_cast<double>(m_products.total());
}

double Analysis::thresholdFor(const Cut& cut, const Progress& progress) const
{
    validate(cut);
    switch (cut.kind) {
    case Cut::Kind::Ratio:
        return m_products.nthLargest(
            std::max<Index>(1, std::llround(cut.value * static_cast<double>(m_products.total()))), progress);
    case Cut::Kind::MaxError: {
        const double expectedTrials = std::log2(static_cast<double>(m_products.positive()) + 1.0) + 1.0;
        double trials = 0.0;
        return m_products.largestAcceptable([&](double threshold) {
            progress.report("Finding the threshold", std::min(1.0, trials++ / expectedTrials));
            return evaluateAt(threshold, progress.silent()).summary.errorBound <= cut.value;
        });
    }
    case Cut::Kind::Threshold: break;
    }
    return cut.value;
}

CutResult Analysis::evaluate(const Cut& cut, const Progress& progress) const
{
    return evaluateAt(thresholdFor(cut, progress), progress);
}

std::vector<double> Analysis::spacedTargets(Index count) const
{
    if (count < 1 || count > maxSweepPoints) {
        throw InputError(fmt::format("a sweep takes from 1 to {} points, not {}", maxSweepPoints, count));
    }
    const double highest = m_products.positive() > 0 ? nonzeroRatio() : 1.0;
    // Nothing is learnt from keeping fewer products than the diagonal has, or than tie for the largest.
    // A thin product with decay, though, may have fewer products that matter than its longest side has tiles.
    const Shape tiles = m_problem.tiles();
    const Index diagonal =
        std::min(std::max({tiles.m, tiles.k, tiles.n}), m_products.countValid(1e-3 * m_products.largest()));
    const Index fewest = std::max({Index{1}, diagonal, m_products.countValid(m_products.largest())});
    const double lowest = std::min(static_cast<double>(fewest) / static_cast<double>(m_products.total()), highest / 10);

    std::vector<double> targets(count, highest);
    for (Index point = 0; point + 1 < count; ++point) {
        targets[point] =
            lowest * std::pow(highest / lowest, static_cast<double>(point) / static_cast<double>(count - 1));
    }
    return targets;
}

std::vector<RatioPoint> Analysis::ratioCurve(std::span<const double> targetRatios, const Progress& progress) const
{
    if (std::ssize(targetRatios) > maxSweepPoints) {
        throw InputError(fmt::format("a sweep takes at most {} points, not {}", maxSweepPoints, targetRatios.size()));
    }
    std::vector<RatioPoint> points(targetRatios.size());
    const auto summarise = [&](Index point) {
        points[point] = {targetRatios[point], evaluate(Cut::ratio(targetRatios[point]), progress.silent()).summary};
    };
    // Each point holds maps as large as C's, so points of large maps go one at a time, each on all threads.
    constexpr std::string_view activity = "Bounding the error";
    if (m_problem.tiles().m * m_problem.tiles().n * threadCount() <= maxMapCells / 4) {
        parallelFor(std::ssize(points), progress, activity, summarise);
    } else {
        for (Index point = 0; point < std::ssize(points); ++point) {
            progress.report(activity, static_cast<double>(point) / static_cast<double>(points.size()));
            summarise(point);
        }
    }
    return points;
}

CutResult Analysis::evaluateAt(double threshold, const Progress& progress) const
{
    WorkloadMaps maps = m_counter->count(threshold, progress);
    // Parts of a fixed size give the same sums on any number of threads.
    constexpr Index cellsPerPart = Index{1} << 16;
    const Index cells = std::ssize(maps.bounds.cells());
    std::vector<double> boundOfPart(ceilDiv(cells, cellsPerPart));
    std::atomic<Index> valid = 0;
    parallelFor(std::ssize(boundOfPart), [&](Index part) {
        const Index first = part * cellsPerPart;
        const Index count = std::min(cellsPerPart, cells - first);
        const auto workload = maps.workload.cells().subspan(first, count);
        valid += std::accumulate(workload.begin(), workload.end(), Index{0});
        boundOfPart[part] = euclideanNorm(maps.bounds.cells().subspan(first, count));
    });
    const CutSummary summary{threshold, valid, static_cast<double>(valid) / static_cast<double>(m_products.total()),
                             euclideanNorm(boundOfPart)};
    return {summary, std::move(maps)};
}

} // namespace spamm
