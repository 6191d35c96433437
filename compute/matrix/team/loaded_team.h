#pragma once

#include "compute/matrix/measuring/loaded_problem.h"
#include "compute/matrix/measuring/measurement.h"

#include <functional>
#include <optional>
#include <vector>

namespace spamm {

/// Deals the tile rows of a problem to a team of devices, and runs work on all of them at once.
class LoadedTeam {
public:
    /// What one device holds. A device without rows has none.
    struct Share {
        Index number = 0; ///< Among the shares.
        std::vector<Index> tileRows;
        Index rowsElsewhere = 0;
        LoadedProblem problem;
    };

    LoadedTeam(std::shared_ptr<const Analysis> analysis, DeviceTeam team);

    /// These load the shares, unless each device holds its rows already.
    void dealFor(double threshold, const Progress& progress);
    void dealEvenly(const Progress& progress);

    void prepareReferences(const Progress& progress);

    Index shareCount() const { return std::ssize(m_shares); }

    /// Returns the seconds until the last share has finished. The devices' own clocks would miss the time that two
    /// shares on one device wait for each other.
    double onEach(const Progress& progress, const std::function<void(Share&, const Progress&)>& work);

    /// One after the other, so that each sees the memory that those before it have taken.
    std::span<Share> shares() { return m_shares; }

private:
    void deal(const DeviceSplit& split, const Progress& progress);

    std::shared_ptr<const Analysis> m_analysis;
    DeviceTeam m_team;
    std::vector<Index> m_owners; ///< Of the tile rows; empty until every share is loaded.
    std::vector<Share> m_shares;
    std::optional<ReferenceGuide> m_guide;
};

} // namespace spamm
