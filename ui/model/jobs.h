#pragma once

#include "ui/model/tasks.h"
#include "ui/model/worker.h"

#include <array>

namespace spamm::ui {

/// Keeps the workers on what the state calls for. No call blocks.
class Jobs : public QObject {
    Q_OBJECT

public:
    /// The state must outlive this.
    Jobs(State& state, DeviceFactory devices);
    ~Jobs() override;

    /// Cancels the tasks that are no longer wanted, and gives each idle worker its next.
    void advance();
    void cancel();

    bool busy() const;

    /// Whether any of the running tasks is one that the user is waiting for.
    bool isAwaited() const;

    Activity activity() const;

signals:
    /// A task has changed the state.
    void delivered();
    void cutStarted();

private:
    /// In the order in which they show their activity.
    enum LaneName { Loading, Measuring, Cutting, Detailing };

    struct Lane {
        Worker worker;
        Task task = {}; ///< While the worker is busy.
        Index loadsDone = 0;
    };

    void start(Lane& lane, std::optional<Task> task);

    State& m_state;
    std::shared_ptr<Preparation> m_preparation; ///< Used only on the loading worker.
    std::array<Lane, 4> m_lanes{Lane{Worker()}, Lane{Worker()}, Lane{Worker(Worker::Priority::Interactive)},
                                Lane{Worker()}};
};

} // namespace spamm::ui
