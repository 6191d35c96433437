#include "app/explorer/stall_meter.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace spamm::explorer {

double milliseconds(clockid_t clock)
{
    timespec now{};
    clock_gettime(clock, &now);
    return 1e3 * static_cast<double>(now.tv_sec) + 1e-6 * static_cast<double>(now.tv_nsec);
}

StallMeter::StallMeter()
{
    m_timer.setTimerType(Qt::PreciseTimer);
    m_timer.callOnTimeout([this] { tick(); });
    m_timer.start(std::chrono::milliseconds(1));
}

void StallMeter::print(const std::string& phase)
{
    tick();
    std::ranges::sort(m_gaps);
    fmt::print("{}\n  longest stall {:.1f} ms; 99% of turns within {:.1f} ms; most processor time in one {:.1f} ms\n",
               phase, m_gaps.back(), m_gaps[m_gaps.size() * 99 / 100], m_mostWork);
    std::fflush(stdout);
    m_longest = std::max(m_longest, m_gaps.back());
    m_gaps.clear();
    m_mostWork = 0.0;
}

void StallMeter::tick()
{
    const double wall = milliseconds();
    const double work = milliseconds(CLOCK_THREAD_CPUTIME_ID);
    m_gaps.push_back(wall - std::exchange(m_wall, wall));
    m_mostWork = std::max(m_mostWork, work - std::exchange(m_work, work));
}

} // namespace spamm::explorer
