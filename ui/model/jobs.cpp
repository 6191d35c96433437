#include "ui/model/jobs.h"

#include <algorithm>

namespace spamm::ui {

Jobs::Jobs(State& state, DeviceFactory devices)
    : m_state(state), m_preparation(std::make_shared<Preparation>(std::move(devices)))
{
    for (const Lane& lane : m_lanes) {
        connect(&lane.worker, &Worker::delivered, this, &Jobs::delivered);
    }
}

Jobs::~Jobs()
{
    cancel();
}

void Jobs::advance()
{
    for (Lane& lane : m_lanes) {
        if (lane.worker.busy() && (lane.loadsDone != m_state.loadsDone || !lane.task.isWanted(m_state))) {
            lane.worker.cancel();
        }
    }
    for (std::shared_ptr<const void>& object : std::exchange(m_state.retired, {})) {
        m_lanes[Measuring].worker.release(std::move(object));
    }
    const auto isIdle = [this](LaneName name) { return !m_lanes.at(name).worker.busy(); };
    if (isIdle(Loading) && !m_state.paused) {
        start(m_lanes[Loading], nextLoadingTask(m_state, m_preparation));
    }
    if (isIdle(Cutting) && !m_state.cutHalted) {
        start(m_lanes[Cutting], nextCuttingTask(m_state));
        if (!isIdle(Cutting)) {
            emit cutStarted();
        }
    }
    if (m_state.paused || m_state.isLoading() || m_state.prepared() == nullptr) {
        return;
    }
    if (isIdle(Detailing)) {
        start(m_lanes[Detailing], nextDetailTask(m_state));
    }
    if (isIdle(Measuring) && !m_state.isRecorded()) {
        start(m_lanes[Measuring], m_state.iteration ? nextIterationTask(m_state) : nextMeasuringTask(m_state));
    }
}

void Jobs::cancel()
{
    for (Lane& lane : m_lanes) {
        lane.worker.cancel();
    }
}

bool Jobs::busy() const
{
    return std::ranges::any_of(m_lanes, [](const Lane& lane) { return lane.worker.busy(); });
}

bool Jobs::isAwaited() const
{
    return std::ranges::any_of(m_lanes, [](const Lane& lane) { return lane.worker.busy() && !lane.task.isUnasked; });
}

Activity Jobs::activity() const
{
    const auto* lane = std::ranges::find_if(m_lanes, [](const Lane& one) { return one.worker.busy(); });
    return lane == m_lanes.end() ? Activity() : lane->worker.activity();
}

void Jobs::start(Lane& lane, std::optional<Task> task)
{
    if (!task) {
        return;
    }
    // The work holds on to matrices, which the lane must not.
    const auto job = [this, work = std::exchange(task->work, {})](const Progress& progress) {
        const Hear hear = [this, own = progress.silent()](const Entry& entry) {
            QMetaObject::invokeMethod(this, [this, own, entry] {
                if (!own.stopRequested()) {
                    entry(m_state);
                    emit delivered();
                }
            });
        };
        return Worker::Delivery([this, entry = work(progress, hear)] { entry(m_state); });
    };
    lane.worker.start(job,
                      [this, fail = task->fail](const std::exception& error) { fail(m_state, Notice::of(error)); });
    lane.task = std::move(*task);
    lane.loadsDone = m_state.loadsDone;
}

} // namespace spamm::ui
