#pragma once

#include <QTimer>

#include <ctime>
#include <string>
#include <vector>

namespace spamm::explorer {

double milliseconds(clockid_t clock = CLOCK_MONOTONIC);

/// Asks for a turn every millisecond, and records how long each one took to come. The thread's own processor time
/// tells its work apart from waiting for a core that the computation holds.
class StallMeter {
public:
    StallMeter();

    /// Ends a phase, and starts the next.
    void print(const std::string& phase);

    /// Over all the phases that were printed, in milliseconds.
    double longest() const { return m_longest; }

private:
    void tick();

    QTimer m_timer;
    double m_wall = milliseconds();
    double m_work = milliseconds(CLOCK_THREAD_CPUTIME_ID);
    double m_mostWork = 0.0;
    double m_longest = 0.0;
    std::vector<double> m_gaps;
};

} // namespace spamm::explorer
