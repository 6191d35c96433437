#pragma once

#include "compute/core/index.h"

#include <array>
#include <span>
#include <string_view>
#include <vector>

namespace spamm {

inline constexpr Index usualDeviceCount = 8;
inline constexpr Index maxDevices = 16;

/// Throws InputError unless there are from 1 to maxDevices.
void requireDeviceCount(Index devices);

/// How the tile rows of C are dealt out.
enum class SplitKind {
    Bands,    ///< Contiguous, with equal numbers of rows.
    Cyclic,   ///< One row each, in turn.
    Balanced, ///< By workload. Never worse than the other two.
};

inline constexpr std::array allSplitKinds{SplitKind::Bands, SplitKind::Cyclic, SplitKind::Balanced};

std::string_view nameOf(SplitKind kind);

/// Throws InputError, listing the names, for any other text.
SplitKind parseSplitKind(std::string_view name);

/// A prediction from the workload alone.
struct DeviceSplit {
    SplitKind kind = SplitKind::Bands;
    std::vector<Index> owners; ///< The device of each tile row.
    std::vector<Index> loads;  ///< The valid products of each device.
    double imbalance = 1.0;    ///< The largest load over the mean; 1 where there is no work.

    /// Ascending.
    std::vector<Index> rowsOf(Index device) const;
};

/// One split of each kind, from the valid products of each tile row.
std::vector<DeviceSplit> allSplits(std::span<const Index> validInRows, Index devices);

} // namespace spamm
