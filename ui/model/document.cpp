#include "ui/model/document.h"

namespace spamm::ui {

void Document::remember(const Change& change)
{
    constexpr std::size_t mostSteps = 500;
    constexpr std::chrono::milliseconds longestPause(700);
    const auto now = std::chrono::steady_clock::now();
    if (!change.isGradual || now > m_gradualUntil || nameOfUndo() != change.name) {
        m_past.push_back({change.name, std::make_shared<const Session>(session)});
    }
    if (m_past.size() > mostSteps) {
        m_past.pop_front();
    }
    m_future.clear();
    m_gradualUntil = change.isGradual ? now + longestPause : now;
}

void Document::travel(std::deque<Step>& from, std::deque<Step>& to)
{
    if (!from.empty()) {
        to.push_back({from.back().name, std::make_shared<const Session>(session)});
        session = *from.back().session;
        from.pop_back();
        m_gradualUntil = {};
    }
}

} // namespace spamm::ui
