#include "ui/model/exploration.h"

#include "compute/matrix/guards/widening.h"

namespace spamm::ui {
namespace {

/// Drops what the new problem rules out, and finds the records that hold it.
void settleProblem(Session& session, const State& state)
{
    const Session& before = state.session;
    ProblemSettings& problem = session.problem;
    problem.transposesB = problem.transposesB && !problem.layer && !session.iteration;
    problem.symmetric = problem.symmetric && !problem.b && !problem.layer && !problem.transposesB && !session.iteration;
    if (session.loadsAlike(before)) {
        return;
    }
    if (problem.a != before.problem.a) {
        if (session.studies.scaling) {
            session.studies.scaling->sizes.clear();
        }
        if (bringsStructure(problem.a.text)) {
            session.structure.clear();
        }
        session.view.page.texts.clear();
    }
    session.namesPrecision |= problem.precision != before.problem.precision;
    if (session.records == before.records) {
        const std::optional<Results>& results = state.results;
        const bool isRecorded = results && !session.iteration && (!state.arriving || problem == results->settings) &&
                                std::ranges::count(results->recorded, problem) > 0;
        session.records = isRecorded ? results->records : QStringList();
    }
}

/// What the user changes while a session is loading holds for that too.
void repeatChanges(const Session& before, const Session& after, Session& other)
{
    const auto repeat = [&](auto member) {
        if (after.*member != before.*member) {
            other.*member = after.*member;
        }
    };
    repeat(&Session::cut);
    repeat(&Session::measuring);
    repeat(&Session::studies);
    repeat(&Session::structure);
}

/// Whether only that differs which a drag or the wheel changes.
bool isGradual(ViewSettings one, const ViewSettings& other)
{
    one.zoom = other.zoom;
    one.step = other.step;
    one.space.camera = other.space.camera;
    for (const auto& [key, chart] : other.charts) {
        one.charts[key].ranges = chart.ranges;
    }
    return one == other;
}

} // namespace

Exploration::Exploration(DeviceFactory devices) : m_jobs(m_state, std::move(devices))
{
    for (QTimer* timer : {&m_settling, &m_lag}) {
        timer->setSingleShot(true);
        timer->setInterval(std::chrono::milliseconds(150));
        connect(timer, &QTimer::timeout, this, &Exploration::advance);
    }
    connect(&m_jobs, &Jobs::delivered, this, &Exploration::advance);
    connect(&m_jobs, &Jobs::cutStarted, &m_lag, qOverload<>(&QTimer::start));
}

void Exploration::open(Session session)
{
    if (m_state.prepared()) {
        m_state.remember({"Open"});
        m_state.session.problem = session.problem;
        m_state.session.iteration = session.iteration;
        m_state.session.records = session.records;
    } else {
        m_state.session = session;
    }
    m_state.arriving = std::move(session);
    m_isOpening = true;
    m_state.wantLoad();
    advance();
}

void Exploration::edit(const Change& change, const std::function<void(Session&)>& how)
{
    const Session before = m_state.session;
    Session session = before;
    how(session);
    settleProblem(session, m_state);
    try {
        validate(session.cut);
        validateDrop(session.measuring.drop);
        validate(session.iteration.value_or(IterationSettings()).aim);
    } catch (const InputError& error) {
        notify(Notice::of(error));
        return;
    }
    const bool keepsRecord = session.loadsAlike(before) && session.cut != before.cut;
    if (keepsRecord && m_state.results && !m_state.results->known(session.cut) && !requireMatrices()) {
        return;
    }
    m_state.remember(change);
    m_state.session = std::move(session);
    follow(before);
}

void Exploration::follow(const Session& before)
{
    const Session& session = m_state.session;
    const bool remeasures = session.cut != before.cut || session.measuring != before.measuring;
    if (const std::optional<Notice>& notice = m_state.notice;
        notice && !m_state.outdated && (remeasures || session.structure != before.structure) &&
        (notice->kind == Notice::Kind::BadInput || notice->kind == Notice::Kind::NeedsMatrices)) {
        m_state.notice.reset();
    }
    if (!session.loadsAlike(before)) {
        m_state.wantLoad();
        if (m_state.prepared() && session.loadsAlike(m_state.sessionOfResults())) {
            m_state.outdated = m_isOpening = m_state.cutHalted = false;
            m_state.arriving.reset();
        }
    }
    if (m_state.arriving) {
        repeatChanges(before, session, *m_state.arriving);
    }
    for (const StudyKind& kind : studyKinds()) {
        if (kind.timed && (!kind.isOn(session) || kind.timed->request(session) != kind.timed->request(before))) {
            m_state.asked.erase(kind.timed->command);
        }
    }
    if (remeasures || session.studies != before.studies || session.view.step != before.view.step) {
        m_state.cutHalted = false;
    }
    if (session.cut != before.cut) {
        m_state.paused = m_state.paused && (!session.cut.needsMatrices() || m_state.outdated);
        m_state.details.failure.clear();
        m_settling.start();
    }
    advance();
}

void Exploration::travel(void (Document::*step)())
{
    const Session before = m_state.session;
    (m_state.*step)();
    m_isOpening = false;
    // Its view and its pins are right as they are, so it takes over like a session that is opened.
    const bool needsLoad = !m_state.prepared() || !m_state.session.loadsAlike(m_state.sessionOfResults());
    m_state.arriving = needsLoad ? std::optional(m_state.session) : std::nullopt;
    follow(before);
}

void Exploration::setProblem(const ProblemSettings& problem)
{
    setJob(problem, m_state.session.iteration);
}

void Exploration::setJob(const ProblemSettings& problem, std::optional<IterationSettings> iteration)
{
    if (problem == m_state.session.problem && iteration == m_state.session.iteration) {
        return;
    }
    if (iteration) {
        // The comparison takes long, and is asked for anew.
        iteration->thresholds.clear();
    }
    edit({"Settings"}, [&](Session& session) {
        session.problem = problem;
        session.iteration = iteration;
    });
}

void Exploration::setCut(const Cut& cut, bool isDragged)
{
    if (cut != m_state.session.cut) {
        edit({"Cut", isDragged}, [&](Session& session) { session.cut = cut; });
    } else if (m_state.cutHalted) {
        resume();
    }
}

void Exploration::setMeasuring(const Measuring& measuring)
{
    if (measuring != m_state.session.measuring) {
        edit({"Measuring"}, [&](Session& session) { session.measuring = measuring; });
    }
}

void Exploration::setView(const ViewSettings& view)
{
    if (view != m_state.session.view) {
        edit({"View", isGradual(m_state.session.view, view)}, [&](Session& session) { session.view = view; });
    }
}

void Exploration::setStudies(const StudySettings& studies)
{
    if (studies != m_state.session.studies) {
        edit({"Study"}, [&](Session& session) { session.studies = studies; });
    }
}

void Exploration::setStructure(const std::string& file)
{
    // The same file is read again, since it may have changed.
    m_state.details.structureSource.reset();
    edit({"Structure"}, [&](Session& session) {
        session.structure = file;
        session.view.space.site.reset();
        session.view.frontFigures << (file.empty() ? QStringList() : QStringList{"structure"});
        session.view.frontFigures.removeDuplicates();
    });
}

void Exploration::apply(const ProblemSettings& problem, const Cut& cut)
{
    edit({"Settings"}, [&](Session& session) {
        session.problem = problem;
        session.cut = cut;
        session.measuring.drop = 0.0;
    });
}

void Exploration::revert()
{
    if (m_state.prepared()) {
        m_state.remember({"Go Back"});
        const Session before = std::exchange(m_state.session, m_state.sessionOfResults());
        m_state.session.namesPrecision |= before.problem.precision != m_state.session.problem.precision;
        m_state.wantLoad();
        m_state.outdated = m_isOpening = m_state.cutHalted = false;
        m_state.arriving.reset();
        advance();
    }
}

bool Exploration::canPin() const
{
    return m_state.results && !m_state.outdated && m_state.session.canPin(m_state.results->curves);
}

void Exploration::pin()
{
    if (m_state.results && canPin()) {
        edit({"Pin"}, [&curves = m_state.results->curves](Session& session) {
            Curves& pinned = session.pins.emplace_back(curves);
            pinned.name = std::exchange(session.runName, {});
            pinned.request = session.request();
            if (pinned.benchmark && pinned.benchmark->isPartial) {
                pinned.benchmark.reset();
            }
        });
    }
}

void Exploration::ask(const std::string& study)
{
    if (!requireMatrices()) {
        return;
    }
    if (std::optional<IterationSettings>& iteration = m_state.session.iteration; iteration && study == "thresholds") {
        iteration->thresholds = thresholdsAround(iteration->aim);
    }
    m_state.asked.insert(study);
    resume();
}

void Exploration::askForAdvice(double relativeError)
{
    m_state.adviceAim = relativeError;
    ask("advise");
}

void Exploration::askForComparison(std::vector<ProblemSettings> others)
{
    if (m_state.results && requireMatrices()) {
        std::erase(others, m_state.results->settings);
        m_state.comparisons = std::move(others);
        const StoredPtr bench = m_state.recordOf("bench");
        m_state.results->wholeBenchmark() && bench && bench->isAsked ? resume() : ask("bench");
    }
}

void Exploration::wantResult(bool isWanted)
{
    m_state.wantsResult = isWanted;
    isWanted ? resume() : advance();
}

void Exploration::setUnasked(Unasked unasked)
{
    m_state.unasked = unasked;
    advance();
}

void Exploration::cancel()
{
    if (!busy()) {
        return;
    }
    m_jobs.cancel();
    m_settling.stop();
    m_state.cutHalted = m_state.paused = true;
    m_state.forgetAsked();
    m_state.notice = Notice{Notice::Kind::Cancelled, "Cancelled. Some figures are missing or out of date."};
    advance();
}

void Exploration::resume()
{
    if (m_state.results) {
        m_state.results->measurementFailure.clear();
        m_state.results->boundsFailure.clear();
    }
    if (m_state.iteration) {
        m_state.iteration->failure.clear();
    }
    m_state.details.failure.clear();
    m_state.loadFailed = m_state.cutHalted = m_state.paused = false;
    m_state.notice.reset();
    advance();
}

void Exploration::notify(std::optional<Notice> notice)
{
    m_state.notice = std::move(notice);
    emit changed();
}

bool Exploration::requireMatrices()
{
    const bool areMissing = m_state.isRecorded() && !m_state.outdated;
    if (areMissing) {
        notify(Notice{Notice::Kind::NeedsMatrices, "this takes the matrices, which a record does not hold"});
    }
    return !areMissing;
}

void Exploration::widenIfNeeded()
{
    const std::optional<Results>& results = m_state.results;
    Session& session = m_state.session;
    if (m_state.outdated || !results || session.iteration || m_state.isRecorded()) {
        return;
    }
    if (const auto note = session.namesPrecision ? std::nullopt
                                                 : whyToWiden(*results->analysis, session.request().cut,
                                                              [&] { return results->estimatedFloor; })) {
        session.problem.precision = Precision::Fp64;
        m_state.wantLoad();
        m_state.widening = QString::fromStdString(*note);
    }
}

void Exploration::advance()
{
    m_state.cutMoving = m_settling.isActive();
    widenIfNeeded();
    if (std::optional<Results>& results = m_state.results; results && results->measureWith(m_state.session.measuring)) {
        // What could not be measured in one way may be in another.
        if (!std::exchange(results->measurementFailure, {}).isEmpty() && !m_state.outdated && !m_state.paused) {
            m_state.notice.reset();
        }
        m_state.enterRecords();
        m_state.retired.push_back(
            std::make_shared<std::optional<KeptResult>>(std::exchange(m_state.details.result, {})));
        m_state.details.colours.reset();
    }
    m_jobs.advance();
    m_state.cutLagging = m_state.isCutBehind() && (m_state.cutHalted || !m_lag.isActive());
    if (m_isOpening && !m_state.arriving) {
        m_isOpening = false;
        emit opened();
    }
    emit changed();
}

} // namespace spamm::ui
