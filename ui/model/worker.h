#pragma once

#include "compute/core/progress.h"

#include <QObject>
#include <QString>

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>

namespace spamm::ui {

struct Activity {
    QString text;
    double fraction = 0.0;
};

/// Runs jobs in order on a thread of its own, and hands their results to the thread that owns it.
class Worker : public QObject {
    Q_OBJECT

public:
    /// A job runs on the worker's thread, and returns what is to be done with its result on the owner's.
    using Delivery = std::function<void()>;
    using Job = std::function<Delivery(const Progress&)>;
    using FailureHandler = std::function<void(const std::exception&)>;

    /// Long jobs fill every core. They give way to the thread that paints, and to the jobs that it is waiting for.
    enum class Priority { Background, Interactive };

    explicit Worker(Priority priority = Priority::Background);

    /// Waits for the jobs that were not cancelled, and delivers nothing more.
    ~Worker() override;

    void start(Job job, FailureHandler onFailure);

    /// Returns at once. No job started so far delivers anything, even if it has already finished.
    void cancel();

    /// Lets go of something that may be slow to destroy on the worker's thread, before any later job runs.
    void release(std::shared_ptr<const void> object);

    bool busy() const { return m_undelivered > 0; }
    Activity activity() const;

signals:
    /// A job has delivered its result or its failure.
    void delivered();

    /// Emitted on the worker's thread.
    void finished();

private:
    struct Outcome {
        std::stop_token stop;
        Delivery delivery;
    };

    void enqueue(std::function<void()> task);
    void runTasks(Priority priority, const std::stop_token& quit);
    void runJob(const Job& job, const FailureHandler& onFailure, const std::stop_token& stop);
    void deliver();

    std::stop_source m_stop;
    int m_undelivered = 0;

    mutable std::mutex m_mutex;
    std::condition_variable_any m_wake;
    std::deque<std::function<void()>> m_tasks;
    std::deque<Outcome> m_outcomes;
    std::string m_activity;
    double m_fraction = 0.0;

    std::jthread m_thread; ///< Last, so that it is joined before the rest goes.
};

} // namespace spamm::ui
