#include "compute/core/thread_team.h"

#include <chrono>

namespace spamm {
namespace {

/// Returns the new value. It sleeps only after about as long as waking would take, several times over.
std::uint32_t awaitChange(const std::atomic<std::uint32_t>& value, std::uint32_t old)
{
    constexpr std::chrono::microseconds patience(300);
    const auto end = std::chrono::steady_clock::now() + patience;
    while (value == old && std::chrono::steady_clock::now() < end) {
        std::this_thread::yield();
    }
    value.wait(old);
    return value;
}

} // namespace

ThreadTeam::ThreadTeam(int size)
{
    try {
        for (int place = 1; place < size; ++place) {
            m_helpers.emplace_back([this, place] { help(place); });
        }
    } catch (...) {
        end();
        throw;
    }
}

ThreadTeam::~ThreadTeam()
{
    end();
}

void ThreadTeam::end()
{
    m_isEnding = true;
    ++m_round;
    m_round.notify_all();
}

void ThreadTeam::run(const std::function<void(int)>& work)
{
    m_work = &work;
    m_inside = open;
    ++m_round;
    m_round.notify_all();
    work(0);
    for (std::uint32_t inside = m_inside &= ~open; inside != 0;) {
        inside = awaitChange(m_inside, inside);
    }
}

void ThreadTeam::help(int place)
{
    for (std::uint32_t round = awaitChange(m_round, 0); !m_isEnding; round = awaitChange(m_round, round)) {
        std::uint32_t inside = m_inside;
        while ((inside & open) != 0 && !m_inside.compare_exchange_weak(inside, inside + 1)) {
        }
        if ((inside & open) == 0) {
            continue;
        }
        (*m_work)(place);
        if (--m_inside == 0) {
            m_inside.notify_one();
        }
    }
}

} // namespace spamm
