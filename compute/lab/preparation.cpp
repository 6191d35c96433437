#include "compute/lab/preparation.h"

#include "compute/matrix/guards/tile_room.h"
#include "compute/solvers/system.h"
#include "compute/sources/transposed_source.h"

#include <fmt/format.h>

#include <tuple>

namespace spamm {
namespace {

auto deviceChoiceOf(const ProblemSettings& settings)
{
    return std::tie(settings.backend, settings.kernels, settings.devices);
}

auto identityOf(const Problem& problem)
{
    return std::tie(problem.a, problem.b, problem.tile, problem.precision, problem.symmetric);
}

/// A file that cannot be examined is left for its reader to report. A pipe has no time, since it cannot be read again.
std::vector<std::filesystem::file_time_type> timesOf(const std::vector<std::string>& files)
{
    std::vector<std::filesystem::file_time_type> times;
    times.reserve(files.size());
    for (const std::string& file : files) {
        std::error_code ignored;
        times.push_back(std::filesystem::is_fifo(file, ignored) ? std::filesystem::file_time_type()
                                                                : std::filesystem::last_write_time(file, ignored));
    }
    return times;
}

std::string fallbackNote(const std::string& whyNoGpu)
{
    return whyNoGpu + "; using the CPU";
}

} // namespace

void requireRoomToReach(Reach reach, const Device& device, const Problem& problem)
{
    if (reach != Reach::NormMaps) {
        (reach == Reach::Iteration ? requireRoomToIterate : requireRoomForTiles)(device, problem);
    }
}

Preparation::Preparation(DeviceFactory factory, NoteListener listener)
    : m_factory(std::move(factory)), m_listener(std::move(listener))
{
}

Operands Preparation::open(const ProblemSettings& settings, const Progress& progress)
{
    // Before reading large files, since an explicit `cuda` may fail.
    startDeviceFor(settings, progress);
    Operands operands = openOperands(settings, progress);
    if (!settings.transposesB) {
        m_transposed = {};
    } else if (const MatrixSource* complex = operands.complexOne()) {
        throw InputError(fmt::format("{} is complex, and --transpose-b takes only real matrices", complex->name()));
    } else {
        if (m_transposed.first != operands.b.source) {
            m_transposed = {operands.b.source, transposed(operands.b.source, progress)};
        }
        operands.b.source = m_transposed.second;
    }
    if (settings.pattern) {
        operands.pattern.emplace(openMatrix({*settings.pattern, settings.a.read}, progress).opened.source);
        engine::Matrix(operands.a.source).requirePattern(*operands.pattern);
    }
    return operands;
}

std::shared_ptr<Prepared> Preparation::prepare(const ProblemSettings& settings, Reach reach, const Progress& progress)
{
    return prepare(settings, open(settings, progress), reach, progress);
}

std::shared_ptr<Prepared> Preparation::prepare(const ProblemSettings& settings, const Operands& operands, Reach reach,
                                               const Progress& progress)
{
    startDeviceFor(settings, progress);
    if (const MatrixSource* complex = operands.complexOne()) {
        throw InputError(fmt::format("{} is complex, and only the commands multiply, density, inverse-root and convert "
                                     "take that, with no map, no record and no --thresholds",
                                     complex->name()));
    }
    const DevicePtr& device = m_started.device;
    const Problem problem{operands.a.source, operands.b.source, settings.tile, settings.precision, settings.symmetric};
    if (reach == Reach::Iteration) {
        requireSquares(*problem.a, *problem.b);
    }
    const bool isAnalysed = m_last && identityOf(m_last->given()->problem()) == identityOf(problem);
    if (isAnalysed && settings.reorder == (m_last->reordering() != nullptr)) {
        return m_last;
    }
    // A new order may gather scattered entries, so its room is checked only when the matrices are loaded.
    if (!settings.reorder) {
        requireRoomToReach(reach, *device, problem);
    }

    const auto given = isAnalysed ? m_last->given() : std::make_shared<const Analysis>(device, problem, progress);
    const auto reordering = settings.reorder ? std::make_shared<const Reordering>(reorder(given, progress)) : nullptr;
    m_last = std::make_shared<Prepared>(m_started, operands, given, reordering);
    return m_last;
}

void Preparation::startDeviceFor(const ProblemSettings& settings, const Progress& progress)
{
    if (m_startedFor && deviceChoiceOf(*m_startedFor) == deviceChoiceOf(settings)) {
        return;
    }
    progress.report("Starting the back end", 0.0);
    m_started = startDevice(settings, m_factory);
    m_startedFor = settings;
    m_last.reset();
    if (m_started.whyNoGpu) {
        say(fallbackNote(*m_started.whyNoGpu));
    }
}

Operands Preparation::openOperands(const ProblemSettings& settings, const Progress& progress)
{
    if (!settings.layer) {
        m_layer = {};
        // Swapped operands are both still known.
        const OpenMatrix a = openMatrix(settings.a, progress);
        if (a.opened.source == m_b.opened.source) {
            std::swap(m_a, m_b);
        }
        m_a = a;
        m_b = settings.b && settings.b != settings.a ? openMatrix(*settings.b, progress) : m_a;
        return {m_a.opened, m_b.opened};
    }
    m_a = {};
    m_b = {};
    const ConvSpec& spec = *settings.layer;
    const FileTimes modified = timesOf(settings.files());
    if (!m_layer.operands.layer || m_layer.spec != spec || m_layer.modified != modified) {
        const auto layer = std::make_shared<const ConvLayer>(spec, progress);
        m_layer = {spec, modified, {{layer->a(), {}}, {layer->b(), {}}, layer}};
    }
    return m_layer.operands;
}

Preparation::OpenMatrix Preparation::openMatrix(const SourceSetting& setting, const Progress& progress) const
{
    const FileTimes modified = setting.isFile() ? timesOf({splitFileAndName(setting.text).file}) : FileTimes();
    for (const OpenMatrix* known : {&m_a, &m_b}) {
        if (known->opened.source && known->setting == setting && known->modified == modified) {
            return *known;
        }
    }
    OpenMatrix matrix{setting, modified, openSource(setting.text, setting.read, progress)};
    for (const std::string& note : matrix.opened.notes) {
        say(note);
    }
    return matrix;
}

void Preparation::say(const std::string& note) const
{
    if (m_listener) {
        m_listener(note);
    }
}

std::vector<std::string> notesOf(const Prepared& prepared)
{
    std::vector<std::string> notes;
    if (const std::optional<std::string>& reason = prepared.started().whyNoGpu) {
        notes.push_back(fallbackNote(*reason));
    }
    const Operands& operands = prepared.operands();
    notes.insert(notes.end(), operands.a.notes.begin(), operands.a.notes.end());
    if (operands.b.source != operands.a.source) {
        std::ranges::copy_if(operands.b.notes, std::back_inserter(notes),
                             [&](const std::string& note) { return std::ranges::count(operands.a.notes, note) == 0; });
    }
    if (prepared.reordering() && !prepared.reordering()->changesOrder()) {
        notes.emplace_back("no order was found that beats the given one, so that is kept");
    }
    return notes;
}

} // namespace spamm
