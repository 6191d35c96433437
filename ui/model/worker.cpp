#include "ui/model/worker.h"

#include <unistd.h>

#include <tuple>
#include <utility>

namespace spamm::ui {

Worker::Worker(Priority priority)
    : m_thread([this, priority](const std::stop_token& quit) { runTasks(priority, quit); })
{
    connect(this, &Worker::finished, this, &Worker::deliver, Qt::QueuedConnection);
}

Worker::~Worker() = default;

void Worker::start(Job job, FailureHandler onFailure)
{
    ++m_undelivered;
    enqueue([this, job = std::move(job), onFailure = std::move(onFailure), stop = m_stop.get_token()] {
        runJob(job, onFailure, stop);
    });
}

void Worker::cancel()
{
    std::exchange(m_stop, {}).request_stop();
    m_undelivered = 0;
}

void Worker::release(std::shared_ptr<const void> object)
{
    enqueue([object = std::move(object)] {});
}

Activity Worker::activity() const
{
    const std::scoped_lock lock(m_mutex);
    return {QString::fromStdString(m_activity), m_fraction};
}

void Worker::enqueue(std::function<void()> task)
{
    const std::scoped_lock lock(m_mutex);
    m_tasks.push_back(std::move(task));
    m_wake.notify_one();
}

void Worker::runTasks(Priority priority, const std::stop_token& quit)
{
    if (priority == Priority::Background) {
        std::ignore = nice(10); // On Linux this is for the calling thread, and for the team that it starts.
    }
    for (;;) {
        std::unique_lock lock(m_mutex);
        if (!m_wake.wait(lock, quit, [this] { return !m_tasks.empty(); })) {
            return;
        }
        const std::function<void()> task = std::move(m_tasks.front());
        m_tasks.pop_front();
        lock.unlock();
        task();
    }
}

void Worker::runJob(const Job& job, const FailureHandler& onFailure, const std::stop_token& stop)
{
    const Progress progress(stop, [this](std::string_view activity, double fraction) {
        const std::scoped_lock lock(m_mutex);
        m_activity = activity;
        m_fraction = fraction;
    });
    Delivery delivery;
    try {
        progress.report({}, 0.0);
        delivery = job(progress);
    } catch (const std::exception&) {
        delivery = [onFailure, error = std::current_exception()] {
            try {
                std::rethrow_exception(error);
            } catch (const std::exception& cause) {
                onFailure(cause);
            }
        };
    }
    const std::scoped_lock lock(m_mutex);
    m_outcomes.push_back({stop, std::move(delivery)});
    emit finished();
}

void Worker::deliver()
{
    std::unique_lock lock(m_mutex);
    Outcome outcome = std::move(m_outcomes.front());
    m_outcomes.pop_front();
    lock.unlock();

    if (outcome.stop.stop_requested()) {
        release(std::make_shared<Delivery>(std::move(outcome.delivery)));
        return;
    }
    --m_undelivered;
    outcome.delivery();
    emit delivered();
}

} // namespace spamm::ui
