#include "ui/model/timings.h"

#include "compute/lab/records/saved_findings.h"

#include <utility>

namespace spamm::ui {
namespace {

void setAside(const Timings& timings, bool isSameDevice, State& state)
{
    const bool isPinned = timings.curves && state.session.pins.size() < maxPins;
    if (timings.curves && isPinned) {
        state.session.pins.push_back(*timings.curves);
    }
    if (!isPinned || !timings.findings.empty()) {
        const QString cause =
            isSameDevice ? "of matrices that have changed since" : "from " + timings.fingerprint.device;
        state.notice = {Notice::Kind::LeftOut,
                        QString("the session's timings are %1, so %2 shown; saving it again drops the rest")
                            .arg(cause, isPinned ? "only its speed curve is" : "they are not")};
    }
}

Request savedRequest(const std::string& name, const Session& session)
{
    for (const StudyKind& kind : studyKinds()) {
        if (kind.timed && kind.timed->command == name) {
            return kind.timed->request(session);
        }
    }
    return name == "thresholds" ? thresholdsRequest(session.problem, session.iteration.value_or(IterationSettings()))
                                : Request{name, session.problem};
}

/// Null for findings without a point.
TablePtr savedTable(const std::string& name, const std::any& findings)
{
    try {
        return std::make_shared<const Table>(csvOfFindings(name, findings));
    } catch (const InputError&) {
        return nullptr;
    }
}

} // namespace

std::vector<std::string> savedStudies()
{
    std::vector<std::string> names{"thresholds", "advise"};
    for (const StudyKind& kind : studyKinds()) {
        if (kind.timed) {
            names.push_back(kind.timed->command);
        }
    }
    return names;
}

Session withTimings(const State& state)
{
    Session session = state.session;
    session.timings.reset();
    if (!state.isCurrent() || state.isRecorded()) {
        return session;
    }
    Timings timings{state.fingerprint, std::nullopt, {}};
    for (const std::string& name : savedStudies()) {
        // What is unfinished would open as if it were whole.
        if (const StoredPtr record = name == "advise" ? state.adviceRecord() : state.recordOf(name);
            record && !record->isPartial) {
            timings.findings[name] = record->findings;
        }
    }
    if (const StoredPtr compared = state.recordOf("thresholds");
        session.iteration && !state.asked.contains("thresholds")) {
        session.iteration->thresholds = compared ? compared->request.numbers("thresholds") : std::vector<double>();
    }
    if (const StoredPtr bench = state.recordOf("bench");
        bench && bench->isAsked && state.results && state.results->curves.benchmark) {
        Curves& curves = timings.curves.emplace(state.results->curves);
        // Just after a session has been opened, its timings are there before the curves.
        if (curves.ratios.empty()) {
            curves.ratios = {{state.results->outcome.target(), state.results->outcome.summary}};
        }
    }
    if (timings.curves || !timings.findings.empty()) {
        session.timings = std::move(timings);
    }
    return session;
}

void storeTimings(State& state)
{
    const std::optional<Timings> timings = std::exchange(state.session.timings, std::nullopt);
    if (!timings) {
        return;
    }
    if (!timings->fingerprint.matches(state.fingerprint)) {
        setAside(*timings, timings->fingerprint.device == state.fingerprint.device, state);
        return;
    }
    const ProblemSettings& problem = state.session.problem;
    for (const auto& [name, findings] : timings->findings) {
        state.records.put(std::make_shared<const StoredRecord>(StoredRecord{
            savedRequest(name, state.session), problem, state.fingerprint, findings, savedTable(name, findings)}));
    }
    if (const std::optional<Curves>& curves = timings->curves; curves && curves->benchmark) {
        state.records.put(
            std::make_shared<const StoredRecord>(StoredRecord{{"bench", problem, std::nullopt, curves->measuring},
                                                              problem,
                                                              state.fingerprint,
                                                              *curves->benchmark,
                                                              nullptr,
                                                              curves->benchmark->isPartial}));
    }
}

} // namespace spamm::ui
