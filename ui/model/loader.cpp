#include "ui/model/loader.h"

#include "ui/model/computations.h"

#include <QFile>
#include <QFileInfo>

namespace spamm::ui {
namespace {

constexpr Index curvePoints = 64;

LoadedMatrix loadedMatrix(const std::shared_ptr<const NormMap>& map, const OpenedSource& opened)
{
    LoadedMatrix matrix;
    matrix.norms = TileMap::of(std::shared_ptr<const Grid<double>>(map, &map->norms));
    matrix.flushedEntries = map->flushedEntries;
    for (const std::string& note : opened.notes) {
        matrix.notes << QString::fromStdString(note);
    }
    return matrix;
}

} // namespace

Results Loader::load(const ProblemSettings& settings, const Cut& cut, const Progress& progress)
{
    if (!m_backend || m_choice != settings.backend) {
        progress.report("Starting the back end", 0.0);
        m_backend = m_makeBackend(settings.backend);
        m_choice = settings.backend;
    }
    m_a = open(settings.a, progress);
    m_b = settings.b ? open(*settings.b, progress) : m_a;
    const auto analysis = std::make_shared<const Analysis>(
        m_backend, Problem{m_a.opened.source, m_b.opened.source, settings.tile, settings.precision}, progress);

    Results results;
    results.settings = settings;
    results.analysis = analysis;
    results.a = loadedMatrix(analysis->maps().a, m_a.opened);
    results.b = loadedMatrix(analysis->maps().b, m_b.opened);
    results.targets = analysis->spacedTargets(curvePoints);
    results.outcome = outcomeOf(*analysis, cut, progress);
    results.curves.matrices = settings.matrixNames();
    results.curves.tile = settings.tile;
    results.curves.precision = settings.precision;
    results.curves.device = QString::fromStdString(m_backend->deviceName());
    results.curves.totalProducts = analysis->products().total();
    results.curves.nonzeroRatio = analysis->nonzeroRatio();
    return results;
}

Loader::OpenMatrix Loader::open(const SourceSetting& setting, const Progress& progress) const
{
    const QDateTime modified = setting.isFile() ? QFileInfo(setting.text).lastModified() : QDateTime();
    for (const OpenMatrix* known : {&m_a, &m_b}) {
        if (known->opened.source && known->setting == setting && known->modified == modified) {
            return *known;
        }
    }
    return {setting, modified, openSource(QFile::encodeName(setting.text).toStdString(), setting.read, progress)};
}

} // namespace spamm::ui
