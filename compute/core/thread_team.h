#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <thread>
#include <vector>

namespace spamm {

/// Threads that help one other with its loops. Unlike OpenMP's, a loop never waits for a thread that has not begun, and
/// idle ones give way at once. That matters where another library's threads are spinning on the same cores, as those of
/// NumPy's OpenBLAS do after each of its calls: every loop would wait for a time slice.
class ThreadTeam {
public:
    /// The calling thread counts as one.
    explicit ThreadTeam(int size);
    ~ThreadTeam();

    ThreadTeam(const ThreadTeam&) = delete;
    ThreadTeam& operator=(const ThreadTeam&) = delete;

    int size() const { return static_cast<int>(m_helpers.size()) + 1; }

    /// Calls work(0), and work(place) on each other thread that arrives before that has returned. `work` must not
    /// throw, and a place may call it again after it has returned.
    void run(const std::function<void(int)>& work);

private:
    void help(int place);
    void end();

    static constexpr std::uint32_t open = 1U << 31U;

    const std::function<void(int)>* m_work = nullptr;
    std::atomic<bool> m_isEnding = false;
    alignas(64) std::atomic<std::uint32_t> m_round = 0;
    alignas(64) std::atomic<std::uint32_t> m_inside = 0; ///< The helpers at work, and `open` while more may join.
    std::vector<std::jthread> m_helpers;
};

} // namespace spamm
