#include "compute/sources/generators/spatial_order.h"

#include "compute/core/parallel.h"

#include <algorithm>
#include <utility>

namespace spamm {
namespace {

struct Numbered {
    Position position;
    Index number = 0;
};

void sortAlongLongestExtent(std::span<Numbered> group)
{
    const auto along = [](int axis) { return [axis](const Numbered& one) { return one.position[axis]; }; };
    const auto extent = [&](int axis) {
        const auto [low, high] = std::ranges::minmax_element(group, {}, along(axis));
        return high->position[axis] - low->position[axis];
    };
    std::ranges::stable_sort(group, {}, along(std::ranges::max({0, 1, 2}, {}, extent)));
}

} // namespace

/// Halves each group across its longest extent, until all are single.
std::vector<Index> spatialOrder(std::span<const Position> positions)
{
    std::vector<Numbered> all;
    all.reserve(positions.size());
    for (const Position& position : positions) {
        all.push_back({position, std::ssize(all)});
    }
    constexpr Index mostTasks = 64;
    for (std::vector<std::span<Numbered>> groups{all}; !groups.empty();) {
        const Index tasks = std::min(std::ssize(groups), mostTasks);
        parallelFor(tasks, [&](Index task) {
            for (Index at = std::ssize(groups) * task / tasks; at < std::ssize(groups) * (task + 1) / tasks; ++at) {
                sortAlongLongestExtent(groups[at]);
            }
        });
        for (const std::span<Numbered> group : std::exchange(groups, {})) {
            for (const std::span<Numbered> half : {group.first(group.size() / 2), group.subspan(group.size() / 2)}) {
                if (half.size() > 1) {
                    groups.push_back(half);
                }
            }
        }
    }
    std::vector<Index> order(all.size());
    std::ranges::transform(all, order.begin(), &Numbered::number);
    return order;
}

} // namespace spamm
