#include "compute/lab/studies/split/device_split.h"

#include "compute/core/errors.h"
#include "compute/sources/permuted_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace spamm {
namespace {

class Dealer {
public:
    Dealer(std::span<const Index> rowLoads, Index devices) : m_devices(devices), m_rowLoads(rowLoads)
    {
        requireDeviceCount(devices);
    }

    DeviceSplit split(SplitKind kind) const
    {
        const Index rows = std::ssize(m_rowLoads);
        const DeviceSplit bands = splitBy(kind, [&](Index row) { return row * m_devices / rows; });
        const DeviceSplit cyclic = splitBy(kind, [&](Index row) { return row % m_devices; });
        if (kind != SplitKind::Balanced) {
            return kind == SplitKind::Bands ? bands : cyclic;
        }
        // Neighbouring rows share their tiles of B, so they stay together as far as the balance allows.
        constexpr double goodEnough = 1.01;
        DeviceSplit best = bands;
        for (Index together = 8; together >= 1 && best.imbalance > goodEnough; together /= 2) {
            best = std::ranges::min(best, heaviestFirst(together), {}, &DeviceSplit::imbalance);
        }
        return std::ranges::min(best, cyclic, {}, &DeviceSplit::imbalance);
    }

private:
    template <typename OwnerOf>
    DeviceSplit splitBy(SplitKind kind, const OwnerOf& ownerOf) const
    {
        DeviceSplit split{kind, {}, std::vector<Index>(m_devices)};
        for (Index row = 0; row < std::ssize(m_rowLoads); ++row) {
            split.owners.push_back(ownerOf(row));
            split.loads[split.owners.back()] += m_rowLoads[row];
        }
        if (const Index total = std::reduce(split.loads.begin(), split.loads.end()); total > 0) {
            split.imbalance =
                static_cast<double>(std::ranges::max(split.loads) * m_devices) / static_cast<double>(total);
        }
        return split;
    }

    /// Gives each group of neighbouring rows, from the heaviest down, to the device that has least so far.
    DeviceSplit heaviestFirst(Index together) const
    {
        std::vector<Index> groupLoads(ceilDiv(std::ssize(m_rowLoads), together));
        for (Index row = 0; row < std::ssize(m_rowLoads); ++row) {
            groupLoads[row / together] += m_rowLoads[row];
        }
        Permutation groups = identityPermutation(std::ssize(groupLoads));
        std::ranges::sort(groups, {}, [&](Index group) { return std::pair(-groupLoads[group], group); });
        std::vector<Index> loads(m_devices);
        std::vector<Index> owners(groups.size());
        for (const Index group : groups) {
            owners[group] = std::ranges::min_element(loads) - loads.begin();
            loads[owners[group]] += groupLoads[group];
        }
        return splitBy(SplitKind::Balanced, [&](Index row) { return owners[row / together]; });
    }

    Index m_devices;
    std::span<const Index> m_rowLoads;
};

} // namespace

void requireDeviceCount(Index devices)
{
    if (devices < 1 || devices > maxDevices) {
        throw InputError(fmt::format("a split takes from 1 to {} devices, not {}", maxDevices, devices));
    }
}

std::string_view nameOf(SplitKind kind)
{
    switch (kind) {
    case SplitKind::Bands: return "bands";
    case SplitKind::Cyclic: return "cyclic";
    case SplitKind::Balanced: break;
    }
    return "balanced";
}

SplitKind parseSplitKind(std::string_view name)
{
    const auto* kind = std::ranges::find(allSplitKinds, name, [](SplitKind each) { return nameOf(each); });
    if (kind == allSplitKinds.end()) {
        throw InputError(fmt::format("unknown split '{}': choose bands, cyclic or balanced", name));
    }
    return *kind;
}

std::vector<Index> DeviceSplit::rowsOf(Index device) const
{
    std::vector<Index> rows = identityPermutation(std::ssize(owners));
    std::erase_if(rows, [&](Index row) { return owners[row] != device; });
    return rows;
}

std::vector<DeviceSplit> allSplits(std::span<const Index> validInRows, Index devices)
{
    const Dealer dealer(validInRows, devices);
    return {dealer.split(SplitKind::Bands), dealer.split(SplitKind::Cyclic), dealer.split(SplitKind::Balanced)};
}

} // namespace spamm
