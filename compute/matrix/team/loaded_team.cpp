#include "compute/matrix/team/loaded_team.h"

#include "compute/sources/tile_rows_source.h"

#include <chrono>
#include <future>

namespace spamm {
namespace {

NormMaps withRowsOfA(const NormMaps& maps, std::span<const Index> tileRows)
{
    if (std::ssize(tileRows) == maps.a->norms.rows()) {
        return maps;
    }
    return {std::make_shared<const NormMap>(maps.a->with(gatheredRows(maps.a->norms, tileRows))), maps.b};
}

} // namespace

LoadedTeam::LoadedTeam(std::shared_ptr<const Analysis> analysis, DeviceTeam team)
    : m_analysis(std::move(analysis)), m_team(std::move(team))
{
    requireDeviceCount(std::ssize(m_team.devices));
}

void LoadedTeam::dealFor(double threshold, const Progress& progress)
{
    if (m_team.devices.size() == 1) {
        dealEvenly(progress);
        return;
    }
    const CutResult cut = m_analysis->evaluate(Cut::threshold(threshold), CutMaps::None, progress);
    deal(splitRows(cut.maps.validInRows, std::ssize(m_team.devices), m_team.split), progress);
}

void LoadedTeam::dealEvenly(const Progress& progress)
{
    const std::vector<Index> evenWork(m_analysis->problem().tiles().m, 1);
    deal(splitRows(evenWork, std::ssize(m_team.devices), SplitKind::Bands), progress);
}

void LoadedTeam::prepareReferences(const Progress& progress)
{
    if (!m_guide) {
        m_guide = referenceGuideOf(*m_analysis, progress);
    }
    const ReferenceGuide whole = *m_guide;
    for (Share& share : m_shares) {
        if (!share.problem.hasReference()) {
            share.problem.prepareReference({withRowsOfA(whole.maps, share.tileRows), whole.threshold}, progress);
        }
    }
}

double LoadedTeam::onEach(const Progress& progress, const std::function<void(Share&, const Progress&)>& work)
{
    const auto start = std::chrono::steady_clock::now();
    std::vector<std::future<void>> others;
    for (Share& share : shares().subspan(1)) {
        others.push_back(std::async(std::launch::async, work, std::ref(share), progress.silent()));
    }
    work(m_shares.front(), progress);
    for (std::future<void>& other : others) {
        other.get();
    }
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void LoadedTeam::deal(const DeviceSplit& split, const Progress& progress)
{
    if (split.owners == m_owners) {
        return;
    }
    m_owners.clear();
    m_shares.clear();
    const Problem& whole = m_analysis->problem();
    for (Index device = 0; device < std::ssize(m_team.devices); ++device) {
        const std::vector<Index> tileRows = split.rowsOf(device);
        if (tileRows.empty()) {
            continue;
        }
        Problem own = whole;
        if (tileRows.size() < split.owners.size()) {
            own.a = std::make_shared<const TileRowsSource>(whole.a, tileRows, whole.tile);
        }
        m_shares.push_back(
            {shareCount(), tileRows, whole.a->rows() - own.a->rows(),
             LoadedProblem(m_team.devices[device], own, withRowsOfA(m_analysis->maps(), tileRows), progress)});
    }
    m_owners = split.owners;
}

} // namespace spamm
