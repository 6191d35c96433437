// What the user can ask for. The jobs that answer are in exploration_jobs.cpp.

#include "ui/model/exploration.h"

namespace spamm::ui {

using namespace std::chrono_literals;

Exploration::Exploration(DeviceFactory devices) : m_preparation(std::make_shared<Preparation>(std::move(devices)))
{
    for (const Worker* worker : workers()) {
        connect(worker, &Worker::delivered, this, &Exploration::advance);
    }
    m_settling.setSingleShot(true);
    m_settling.setInterval(150ms);
    connect(&m_settling, &QTimer::timeout, this, &Exploration::advance);
    m_lag.setSingleShot(true);
    m_lag.setInterval(150ms);
    connect(&m_lag, &QTimer::timeout, this, &Exploration::advance);
}

Exploration::~Exploration()
{
    for (Worker* worker : workers()) {
        worker->cancel();
    }
}

bool Exploration::busy() const
{
    return m_loading.busy() || m_cutting.busy() || m_bounding.busy() || m_measuring.busy() || m_settling.isActive();
}

Activity Exploration::activity() const
{
    for (const Worker* worker : {&m_loading, &m_measuring, &m_cutting, &m_bounding}) {
        if (worker->busy()) {
            return worker->activity();
        }
    }
    return {};
}

void Exploration::open(Session session)
{
    if (m_state.prepared()) {
        m_state.session.problem = session.problem;
        m_state.session.iteration = session.iteration;
        m_state.session.records = session.records;
    } else {
        m_state.session = session;
    }
    m_arriving = std::move(session);
    requestLoad();
}

void Exploration::setProblem(const ProblemSettings& given)
{
    ProblemSettings problem = given;
    problem.symmetric = problem.symmetric && !problem.b && !problem.layer;
    if (problem == m_state.session.problem || m_state.session.iteration) {
        setJob(problem, m_state.session.iteration);
        return;
    }
    if (m_state.results && problem == m_state.results->settings) {
        revert();
        return;
    }
    if (std::optional<ScalingSettings>& scaling = m_state.session.studies.scaling;
        scaling && problem.a != m_state.session.problem.a) {
        scaling->sizes.clear();
    }
    const bool isRecorded =
        m_state.results && !m_arriving && std::ranges::count(m_state.results->recorded, problem) > 0;
    m_state.session.records = isRecorded ? m_state.results->records : QStringList();
    m_state.session.namesPrecision |= problem.precision != m_state.session.problem.precision;
    m_state.session.problem = problem;
    requestLoad();
}

void Exploration::setCut(const Cut& cut)
{
    try {
        validate(cut);
    } catch (const InputError& error) {
        notify(Notice::of(error));
        return;
    }
    if (m_state.results && !m_state.results->known(cut) && !requireMatrices()) {
        return;
    }
    clearBadInput();
    m_state.session.cut = cut;
    if (m_arriving) {
        m_arriving->cut = cut;
    }
    m_cutHalted = false;
    if (std::exchange(m_measuringPoint, false) || cut.needsMatrices()) {
        m_measuring.cancel();
    }
    if (cut.needsMatrices() && m_load == Load::Done) {
        m_state.paused = false;
    }
    m_bounding.cancel();
    m_settling.start();
    advance();
}

void Exploration::setMeasuring(const Measuring& measuring)
{
    try {
        validateDrop(measuring.drop);
    } catch (const InputError& error) {
        notify(Notice::of(error));
        return;
    }
    clearBadInput();
    m_state.session.measuring = measuring;
    m_cutHalted = false;
    if (m_arriving) {
        m_arriving->measuring = measuring;
    }
    advance();
}

void Exploration::setView(const ViewSettings& view)
{
    if (view != m_state.session.view) {
        const bool movesStep = view.step != std::exchange(m_state.session.view, view).step;
        if (movesStep) {
            m_cutHalted = false;
            advance();
        } else {
            emit changed();
        }
    }
}

void Exploration::setStudies(const StudySettings& studies)
{
    if (studies.scaling != std::exchange(m_state.session.studies, studies).scaling) {
        if (std::exchange(m_state.scalingWanted, false)) {
            m_measuring.cancel();
        }
    }
    if (m_arriving) {
        m_arriving->studies = studies;
    }
    if (!studies.truncation && std::exchange(m_state.truncationWanted, false)) {
        m_measuring.cancel();
    }
    m_cutHalted = false;
    advance();
}

void Exploration::revert()
{
    Session& session = m_state.session;
    if (const std::optional<Results>& results = m_state.results) {
        session.namesPrecision |= session.problem.precision != results->settings.precision;
        session.problem = results->settings;
        session.records = results->records;
        session.iteration.reset();
    } else if (const std::optional<IterationResults>& run = m_state.iteration) {
        session.problem = run->problem;
        session.records = run->records;
        session.iteration = run->settings;
    } else {
        return;
    }
    m_loading.cancel();
    m_load = Load::Done;
    m_arriving.reset();
    m_cutHalted = false;
    m_state.notice.reset();
    m_state.paused = false;
    advance();
}

bool Exploration::canPin() const
{
    return m_state.results && !m_state.outdated && m_state.session.canPin(m_state.results->curves);
}

void Exploration::pin()
{
    if (m_state.results && canPin()) {
        m_state.session.pins.push_back(m_state.results->curves);
        m_state.session.pins.back().name = std::exchange(m_state.session.runName, {});
        emit changed();
    }
}

void Exploration::unpin(std::size_t index)
{
    std::vector<Curves>& pins = m_state.session.pins;
    if (index < pins.size()) {
        pins.erase(pins.begin() + static_cast<std::ptrdiff_t>(index));
        emit changed();
    }
}

void Exploration::nameRun(std::optional<std::size_t> pin, const QString& name)
{
    (pin ? m_state.session.pins.at(*pin).name : m_state.session.runName) = name.simplified();
    emit changed();
}

void Exploration::cancel()
{
    if (!busy()) {
        return;
    }
    for (Worker* worker : workers()) {
        worker->cancel();
    }
    m_settling.stop();
    if (m_load == Load::Running) {
        m_load = Load::Wanted;
    }
    m_cutHalted = true;
    m_state.paused = true;
    forgetRequests();
    forgetThresholds();
    m_state.notice = Notice{Notice::Kind::Cancelled, "Cancelled. Some figures are missing or out of date."};
    advance();
}

void Exploration::resume()
{
    if (m_load == Load::Failed) {
        m_load = Load::Wanted;
    }
    if (m_state.results) {
        m_state.results->measurementFailure.clear();
        m_state.results->boundsFailure.clear();
    }
    if (m_state.iteration) {
        m_state.iteration->failure.clear();
    }
    m_cutHalted = false;
    m_state.paused = false;
    m_state.notice.reset();
    advance();
}

void Exploration::notify(std::optional<Notice> notice)
{
    m_state.notice = std::move(notice);
    emit changed();
}

void Exploration::clearBadInput()
{
    if (m_state.notice && !m_state.outdated &&
        (m_state.notice->kind == Notice::Kind::BadInput || m_state.notice->kind == Notice::Kind::NeedsMatrices)) {
        m_state.notice.reset();
    }
}

void Exploration::requestLoad()
{
    wantLoad();
    advance();
}

void Exploration::wantLoad()
{
    m_loading.cancel();
    m_bounding.cancel();
    m_measuring.cancel();
    m_load = Load::Wanted;
    forgetRequests();
    m_state.paused = false;
    m_state.notice.reset();
    m_state.widening.clear();
}

} // namespace spamm::ui
