#include "compute/device/resident_source.h"
#include "compute/lab/records/saved_findings.h"
#include "compute/lab/run.h"
#include "compute/lab/studies/iterations/eigensolver_time.h"
#include "ui/model/tasks.h"

namespace spamm::ui {
namespace {

Task runTask(const IterationResults& run)
{
    const auto work = [request = iterationRequest(run.problem, run.settings),
                       prepared = run.prepared](const Progress& progress, const Hear& hear) -> Entry {
        const auto change = [&](const std::function<void(State&, IterationResults&)>& how) -> Entry {
            return [how](State& s) {
                if (s.iteration) {
                    how(s, *s.iteration);
                }
            };
        };
        hear(change([](State& s, IterationResults& own) {
            s.retired.push_back(std::make_shared<std::vector<Step>>(std::exchange(own.steps, {})));
            own.maps.reset();
        }));
        Record record = spamm::run(request, *prepared, progress, [&](const std::any& heard) {
            hear(change(
                [step = std::any_cast<Step>(heard)](State&, IterationResults& own) { own.steps.push_back(step); }));
        });
        const auto outcome = record.found<std::shared_ptr<IterationOutcome>>();
        const Precision format = formatOf(outcome->result, *outcome);
        const auto matrix =
            std::make_shared<const ResidentSource>("the result", prepared->analysis()->sharedDevice(),
                                                   DeviceResult{std::move(outcome->result.matrix), {}}, format);
        return change([finished = std::make_shared<const Finished>(Finished{outcome, tableOf(record), matrix})](
                          State&, IterationResults& own) { own.finished = finished; });
    };
    const auto fail = [](State& s, const Notice& notice) {
        s.notice = notice;
        if (s.iteration) {
            s.iteration->failure = notice.text;
        }
    };
    return {work, fail, [](const State& s) { return !s.isLoading(); }};
}

Task eigensolverTask(const IterationResults& run)
{
    const auto enter = [](State& s, std::optional<double> seconds) {
        if (s.iteration) {
            s.iteration->hasTriedEigensolver = true;
            s.iteration->eigensolverSeconds = seconds;
        }
    };
    const auto work = [enter, prepared = run.prepared, hasOverlap = run.problem.b.has_value()](const Progress& progress,
                                                                                               const Hear&) -> Entry {
        constexpr double longestUnasked = 2.0;
        return [enter, seconds = timeEigensolver(*prepared->analysis(), hasOverlap, longestUnasked, progress)](
                   State& s) { enter(s, seconds); };
    };
    return {work, [enter](State& s, const Notice&) { enter(s, std::nullopt); },
            [](const State& s) { return !s.isLoading(); }, true};
}

} // namespace

Task studyTask(const Request& request, const State& state, bool isAsked)
{
    const StoredRecord blank{.request = request,
                             .problem = state.sessionOfResults().problem,
                             .fingerprint = state.fingerprint,
                             .findings = {},
                             .isAsked = isAsked};
    const std::string name = blank.name();
    const auto work = [blank, prepared = state.prepared()](const Progress& progress, const Hear& hear) -> Entry {
        const auto hearPart = [&](const std::any& soFar) {
            const auto part = std::make_shared<StoredRecord>(blank);
            part->findings = soFar;
            part->isPartial = true;
            hear([part](State& s) { s.keep(part); });
        };
        // An iteration tells of its steps, and not of its findings.
        const bool grows = blank.name() != "thresholds";
        Record record = run(blank.request, *prepared, progress, grows ? Listener(hearPart) : Listener());
        const auto whole = std::make_shared<StoredRecord>(blank);
        whole->table = tableOf(record);
        whole->findings = hasSchema(blank.name())
                              ? std::move(record.findings)
                              : pointOf(record.findings, record.cut.summary.validProducts, whole->table);
        return [whole](State& s) {
            s.keep(whole);
            if (whole->isAsked) {
                s.asked.erase(whole->name());
            }
        };
    };
    const auto fail = [name](State& s, const Notice& notice) {
        s.asked.erase(name);
        s.notice = notice;
    };
    return {work, fail, [name](const State& s) { return !s.isLoading() && s.asked.contains(name); }};
}

std::optional<Task> nextIterationTask(const State& state)
{
    const std::optional<IterationResults>& run = state.iteration;
    if (!run || state.outdated || !run->failure.isEmpty() || !run->settings.isComplete()) {
        return std::nullopt;
    }
    if (!run->finished) {
        return runTask(*run);
    }
    if (state.asked.contains("thresholds") && state.session.iteration) {
        return studyTask(thresholdsRequest(run->problem, *state.session.iteration), state, true);
    }
    if (state.unasked != Unasked::Nothing && run->finished->outcome->eigensolver && !run->hasTriedEigensolver) {
        return eigensolverTask(*run);
    }
    return std::nullopt;
}

} // namespace spamm::ui
