#include "compute/sources/generators/kernel_source.h"

#include "compute/sources/generators/spatial_order.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace spamm {
namespace {

constexpr Index pointsInRun = 16;
constexpr Index runsInGroup = 64;

/// At a distance of r lengths.
double covarianceAt(KernelSpec::Kind kind, double r)
{
    switch (kind) {
    case KernelSpec::Kind::Exponential: return std::exp(-r);
    case KernelSpec::Kind::Matern32: return (1.0 + std::numbers::sqrt3 * r) * std::exp(-std::numbers::sqrt3 * r);
    case KernelSpec::Kind::Matern52:
        return (1.0 + std::sqrt(5.0) * r + 5.0 * r * r / 3) * std::exp(-std::sqrt(5.0) * r);
    case KernelSpec::Kind::Gaussian: break;
    }
    return std::exp(-r * r / 2);
}

double reachOf(const KernelSpec& spec)
{
    double lengths = 1.0;
    while (covarianceAt(spec.kind, lengths) >= 0x1p-53) {
        lengths += 0.125;
    }
    return lengths * spec.length;
}

std::vector<Position> gathered(std::span<const Position> points, std::span<const Index> order)
{
    std::vector<Position> result(order.size());
    std::ranges::transform(order, result.begin(), [points](Index old) { return points[old]; });
    return result;
}

} // namespace

std::vector<Position> pointsOf(const KernelSpec& spec)
{
    const double side = std::pow(static_cast<double>(spec.points), 1.0 / static_cast<double>(spec.dimensions));
    std::mt19937_64 random(spec.seed);
    std::vector<Position> points(spec.points);
    for (Position& point : points) {
        // The standard fixes the engine's numbers, but not those of its distributions.
        std::generate_n(point.begin(), spec.dimensions,
                        [&] { return side * static_cast<double>(random() >> 11U) * 0x1p-53; });
    }
    return spec.isSorted ? gathered(points, spatialOrder(points)) : points;
}

KernelSource::KernelSource(const KernelSpec& spec, std::vector<Position> points)
    : MatrixSource(toText(spec), spec.points, spec.points),
      m_spec(spec),
      m_points(std::move(points)),
      m_reach(reachOf(spec)),
      m_ofRuns(boundsOfRuns(pointsInRun)),
      m_ofGroups(boundsOfRuns(pointsInRun * runsInGroup))
{
}

void KernelSource::read(const Block& block, double* out, Index stride) const
{
    for (Index row = 0; row < block.rows; ++row) {
        const auto [x, y, z] = m_points[block.row + row];
        for (Index col = 0; col < block.cols; ++col) {
            const auto [u, v, w] = m_points[block.col + col];
            const double square = (x - u) * (x - u) + (y - v) * (y - v) + (z - w) * (z - w);
            out[row * stride + col] =
                square <= m_reach * m_reach ? covarianceAt(m_spec.kind, std::sqrt(square) / m_spec.length) : 0.0;
        }
    }
}

std::vector<Interval> KernelSource::occupiedTiles(Index tileRow, TileSize tile, Precision /*precision*/) const
{
    const Index runsInTile = edgeOf(tile) / pointsInRun;
    const Index runs = std::ssize(m_ofRuns);
    const auto own =
        std::span(m_ofRuns).subspan(tileRow * runsInTile, std::min(runsInTile, runs - tileRow * runsInTile));
    const auto isNear = [&](const Bounds& other) {
        return std::ranges::any_of(own, [&](const Bounds& one) { return areWithinReach(one, other); });
    };
    std::vector<Interval> tiles;
    for (Index group = 0; group < std::ssize(m_ofGroups); ++group) {
        const Index end = isNear(m_ofGroups[group]) ? std::min(runs, (group + 1) * runsInGroup) : 0;
        for (Index run = group * runsInGroup; run < end; ++run) {
            if (isNear(m_ofRuns[run])) {
                addTile(tiles, run / runsInTile);
            }
        }
    }
    return tiles;
}

SourcePtr KernelSource::inOrder(std::span<const Index> permutation) const
{
    return std::make_shared<const KernelSource>(m_spec, gathered(m_points, permutation));
}

std::vector<KernelSource::Bounds> KernelSource::boundsOfRuns(Index length) const
{
    std::vector<Bounds> all;
    for (Index at = 0; at < std::ssize(m_points); ++at) {
        const Position& point = m_points[at];
        auto& [low, high] = at % length == 0 ? all.emplace_back(Bounds{point, point}) : all.back();
        std::ranges::transform(low, point, low.begin(), std::ranges::min);
        std::ranges::transform(high, point, high.begin(), std::ranges::max);
    }
    return all;
}

bool KernelSource::areWithinReach(const Bounds& one, const Bounds& other) const
{
    double square = 0.0;
    for (int axis = 0; axis < 3; ++axis) {
        const double gap = std::max({0.0, one.low[axis] - other.high[axis], other.low[axis] - one.high[axis]});
        square += gap * gap;
    }
    return square <= m_reach * m_reach * (1.0 + 1e-9);
}

} // namespace spamm
