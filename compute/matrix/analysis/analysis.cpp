#include "compute/matrix/analysis/analysis.h"

#include "compute/core/norm.h"
#include "compute/matrix/analysis/max_error_search.h"
#include "compute/sources/compressed_rows.h"
#include "compute/sources/sparse_source.h"
#include "compute/sources/symmetry.h"
#include "compute/sources/tile_pattern.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

namespace spamm {
namespace {

constexpr Index mostTileProducts = Index{1} << 62;

void requireAnalysable(const Problem& problem)
{
    const MatrixSource& a = *problem.a;
    const MatrixSource& b = *problem.b;
    if (a.cols() != b.rows()) {
        throw InputError(fmt::format("A is {}×{} and B is {}×{}: B needs {} rows, one for each column of A{}", a.rows(),
                                     a.cols(), b.rows(), b.cols(), a.cols(),
                                     &a == &b ? "; only a square matrix can be multiplied by itself" : ""));
    }
    const auto [m, k, n] = problem.tiles();
    if (m * k > mostTileProducts / n) {
        throw InputError(fmt::format("{}×{} by {}×{} is too large for tiles of {}: there may be at most 2^62 tile "
                                     "products; choose larger tiles",
                                     a.rows(), a.cols(), b.rows(), b.cols(), edgeOf(problem.tile)));
    }
}

Index bytesOfMaps(const Problem& problem, TileSize tile)
{
    constexpr Index bytesPerTile = bytesPerStoredEntry + sizeof(double); // In the map, and in the index of products.
    const auto occupied = [&](const MatrixSource& source) {
        const std::vector<Index> counts = occupiedInRows(source, tile, problem.precision);
        return std::reduce(counts.begin(), counts.end());
    };
    const Index ofA = occupied(*problem.a);
    return ofA * bytesPerTile +
           (problem.a == problem.b ? ofA * Index{sizeof(double)} : occupied(*problem.b) * bytesPerTile);
}

void requireRoomForMaps(const Problem& problem)
{
    const Index needed = bytesOfMaps(problem, problem.tile);
    const Index room = availableHostBytes();
    if (needed <= room) {
        return;
    }
    const auto* fitting = std::ranges::find_if(
        allTileSizes, [&](TileSize tried) { return tried > problem.tile && bytesOfMaps(problem, tried) <= room; });
    throw InputError(fmt::format(
        "{} is too large for tiles of {}: the norm maps need {} of memory, and {} are free; {}",
        problem.a == problem.b ? problem.a->name() : fmt::format("{} by {}", problem.a->name(), problem.b->name()),
        edgeOf(problem.tile), bytesAsText(static_cast<double>(needed)), bytesAsText(static_cast<double>(room)),
        fitting == allTileSizes.end() ? "no tile size fits" : fmt::format("tiles of {} fit", edgeOf(*fitting))));
}

std::shared_ptr<const NormMap> checkedNormMap(const Device& device, const MatrixSource& source, const Problem& problem,
                                              const Progress& progress)
{
    auto map = std::make_shared<const NormMap>(device.normMap(source, problem.tile, problem.precision, progress));
    requireNoOverflow(*map, problem.precision, source.name());
    return map;
}

void requireSymmetricSquare(const Problem& problem, const Progress& progress)
{
    if (problem.b != problem.a) {
        throw InputError("one triangle is enough only for the square of a symmetric matrix, but B is not A");
    }
    if (!isSymmetric(*onHost(problem.a, progress), progress)) {
        throw InputError(
            fmt::format("{} is not symmetric, so one triangle of its square is not enough", problem.a->name()));
    }
}

NormMaps normMapsOf(const Device& device, const Problem& problem, const Progress& progress)
{
    if (problem.symmetric) {
        requireSymmetricSquare(problem, progress);
    }
    requireAnalysable(problem);
    requireRoomForMaps(problem);
    const auto a = checkedNormMap(device, *problem.a, problem, progress);
    return {a, problem.a == problem.b ? a : checkedNormMap(device, *problem.b, problem, progress)};
}

} // namespace

void requireNoOverflow(const NormMap& map, Precision precision, std::string_view matrixName)
{
    requireFits(precision, map.largestEntry, matrixName);
    if (map.norms.largest() > largestTileNorm) {
        throw InputError(fmt::format("{} has a tile whose norm is above the limit of {:g} (its largest entry is {:g}); "
                                     "scale the matrix down",
                                     matrixName, largestTileNorm, map.largestEntry));
    }
}

Analysis::Analysis(const DevicePtr& device, const Problem& problem, const Progress& progress)
    : Analysis(device, problem, normMapsOf(*device, problem, progress), progress)
{
}

Analysis::Analysis(DevicePtr device, Problem problem, NormMaps maps, const Progress& progress)
    : m_device(std::move(device)),
      m_problem(std::move(problem)),
      m_maps(std::move(maps)),
      m_products(m_maps, progress),
      m_counter(m_device->instruments().workloadCounter(m_maps))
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
    case Cut::Kind::MaxError: return thresholdForMaxError(m_maps, m_products, *m_counter, cut.value, progress);
    case Cut::Kind::Error: throw std::logic_error("the norm maps alone give no threshold for a measured error");
    case Cut::Kind::Threshold: break;
    }
    return cut.value;
}

CutResult Analysis::evaluate(const Cut& cut, CutMaps wanted, const Progress& progress) const
{
    return evaluateAt(thresholdFor(cut, progress), wanted, progress);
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
    const auto count = std::ssize(targetRatios);
    std::vector<double> thresholds(count);
    const auto select = [&](Index point) {
        thresholds[point] = thresholdFor(Cut::ratio(targetRatios[point]), progress.silent());
    };
    if (count >= threadCount()) {
        parallelFor(count, progress.part(0.0, 0.2), "Bounding the error", select);
    } else {
        for (Index point = 0; point < count; ++point) {
            select(point);
        }
    }
    // One at a time, each on all threads: a count has work space for each of them.
    const Progress counting = progress.part(0.2, 1.0);
    std::vector<RatioPoint> points;
    for (Index point = 0; point < count; ++point) {
        counting.report("Bounding the error", static_cast<double>(point) / static_cast<double>(count));
        points.push_back(
            {targetRatios[point], evaluateAt(thresholds[point], CutMaps::None, progress.silent()).summary});
    }
    return points;
}

CutResult Analysis::evaluateAt(double threshold, CutMaps wanted, const Progress& progress) const
{
    WorkloadMaps maps = m_counter->count(threshold, wanted, progress);
    const Index valid = std::reduce(maps.validInRows.begin(), maps.validInRows.end());
    const CutSummary summary{threshold, valid, static_cast<double>(valid) / static_cast<double>(m_products.total()),
                             maps.errorBound};
    return {summary, std::move(maps)};
}

} // namespace spamm
