#include "ui/model/loader.h"

#include "compute/cuda/cuda_device.h"
#include "compute/algorithms/reordering.h"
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

ConvSpec specOf(const LayerSetting& layer)
{
    return {QFile::encodeName(layer.input).toStdString(), QFile::encodeName(layer.weights).toStdString(), layer.stride,
            layer.pad};
}

std::shared_ptr<const GivenOrder> givenOrder(const std::shared_ptr<const Analysis>& given, const Reordering& reordering,
                                             const Progress& progress)
{
    return std::make_shared<const GivenOrder>(
        GivenOrder{given, reordering.permutation, !reordering.changesOrder(), loadedMatrix(given->maps().a, {}).norms,
                   given->ratioCurve(given->spacedTargets(curvePoints), progress)});
}

} // namespace

Results Loader::load(const ProblemSettings& settings, const Cut& cut, const Progress& progress)
{
    if (!m_backend || m_choice != settings.backend) {
        progress.report("Starting the back end", 0.0);
        m_backend = m_makeBackend(settings.backend);
        m_choice = settings.backend;
        const bool fellBack = m_choice == BackendChoice::Auto && m_backend->kind() == BackendChoice::Cpu;
        m_whyNoGpu = QString::fromStdString(fellBack ? whyNoGpu().value_or("") : "");
    }
    Results results;
    results.whyNoGpu = m_whyNoGpu;
    if (settings.layer) {
        const ConvLayer layer(specOf(*settings.layer), progress);
        results.outputShape = layer.outputShape();
        m_a = {};
        m_b = {};
        m_a.opened.source = layer.a();
        m_b.opened.source = layer.b();
    } else {
        m_a = open(settings.a, operandCheck(settings.tile), progress);
        m_b = settings.b ? open(*settings.b, operandCheck(settings.tile, m_a.opened.source), progress) : m_a;
    }
    auto analysis = std::make_shared<const Analysis>(
        m_backend, Problem{m_a.opened.source, m_b.opened.source, settings.tile, settings.precision}, progress);
    if (settings.reorder) {
        // Judged over all ratios, so that the order holds still while the slider moves.
        const Reordering reordering = reorder(m_backend, analysis, std::nullopt, progress);
        results.given = givenOrder(analysis, reordering, progress);
        analysis = reordering.after;
    }

    results.settings = settings;
    results.analysis = analysis;
    results.a = loadedMatrix(analysis->maps().a, m_a.opened);
    results.b = loadedMatrix(analysis->maps().b, m_b.opened);
    results.targets = analysis->spacedTargets(curvePoints);
    results.outcome = outcomeOf(*analysis, results.given.get(), cut, std::nullopt, progress);
    results.curves.matrices = settings.matrixNames();
    results.curves.tile = settings.tile;
    results.curves.precision = settings.precision;
    results.curves.device = QString::fromStdString(m_backend->name());
    results.curves.totalProducts = analysis->products().total();
    results.curves.nonzeroRatio = analysis->nonzeroRatio();
    return results;
}

Loader::OpenMatrix Loader::open(const SourceSetting& setting, const ShapeCheck& check, const Progress& progress) const
{
    const QDateTime modified = setting.isFile() ? QFileInfo(setting.text).lastModified() : QDateTime();
    for (const OpenMatrix* known : {&m_a, &m_b}) {
        if (known->opened.source && known->setting == setting && known->modified == modified) {
            return *known;
        }
    }
    return {setting, modified,
            openSource(QFile::encodeName(setting.text).toStdString(), setting.read, progress, check)};
}

} // namespace spamm::ui
