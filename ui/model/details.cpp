#include "ui/model/details.h"

#include <algorithm>
#include <cmath>

namespace spamm::ui {

Placement::Placement(SpacePtr ofRows, Permutation rowOrder)
    : space(std::move(ofRows)),
      order(rowOrder.empty() ? identityPermutation(structure().rows()) : std::move(rowOrder)),
      placeOf(inverseOf(order)),
      low(structure().positions.front()),
      high(low)
{
    for (const Position& position : structure().positions) {
        std::ranges::transform(low, position, low.begin(), std::ranges::min);
        std::ranges::transform(high, position, high.begin(), std::ranges::max);
    }
}

std::vector<Index> Placement::sitesAt(spamm::Interval places) const
{
    std::vector<Index> sites;
    for (Index place = places.first; place < std::min(places.end(), std::ssize(order)); ++place) {
        sites.push_back(structure().siteOf(order[place]));
    }
    std::ranges::sort(sites);
    sites.erase(std::ranges::unique(sites).begin(), sites.end());
    return sites;
}

std::vector<Index> Placement::placesOf(Index site) const
{
    const spamm::Interval rows = structure().rowsOf(site);
    return {placeOf.begin() + rows.first, placeOf.begin() + rows.end()};
}

KeptResult keptResultOf(const SourcePtr& matrix, Index validProducts, const Analysis& analysis,
                        const Progress& progress)
{
    NormMap map = analysis.device().normMap(*matrix, analysis.problem().tile, Precision::Fp64, progress);
    return {validProducts, matrix, TileMap::of(std::move(map.norms))};
}

SiteColours::SiteColours(Key which, std::vector<double> ofSites)
    : key(std::move(which)),
      values(std::move(ofSites)),
      range{std::ranges::min(values), std::ranges::max(values)},
      smallestPositive(range.high),
      peaks(std::min<std::size_t>(5, values.size()))
{
    for (const double value : values) {
        smallestPositive = value > 0.0 ? std::min(smallestPositive, value) : smallestPositive;
    }
    const auto valueOf = [this](Index site) { return values[site]; };
    std::ranges::partial_sort_copy(identityPermutation(std::ssize(values)), peaks, std::greater(), valueOf, valueOf);
}

std::optional<Block> blockInSight(const ViewSettings& view, Dimension rows, Dimension cols, const MatrixSource& matrix,
                                  TileSize tile)
{
    constexpr double mostTiles = 3.0;
    const auto edge = static_cast<double>(edgeOf(tile));
    const auto inSight = [&](Dimension dimension, Index size) {
        const auto whole = static_cast<double>(roundUp(size, edgeOf(tile)));
        const Interval range = view.zoom.contains(dimension) ? view.zoom.at(dimension) : Interval{0.0, whole};
        const double length = std::clamp(range.size(), edge, whole);
        const double low = std::clamp(range.low, 0.0, whole - length);
        const auto first = static_cast<Index>(std::floor(low / edge) * edge);
        const Index end = std::min(size, static_cast<Index>(std::ceil((low + length) / edge) * edge));
        return spamm::Interval{first, length <= mostTiles * edge ? end - first : 0};
    };
    const spamm::Interval down = inSight(rows, matrix.rows());
    const spamm::Interval across = inSight(cols, matrix.cols());
    if (down.count == 0 || across.count == 0 || (!view.zoom.contains(rows) && !view.zoom.contains(cols))) {
        return std::nullopt;
    }
    return Block{down.first, across.first, down.count, across.count};
}

} // namespace spamm::ui
