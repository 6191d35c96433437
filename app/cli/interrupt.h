#pragma once

#include <stop_token>
#include <thread>

namespace spamm::cli {

/// While it lives, Ctrl-C, SIGTERM and SIGHUP request a stop, so that work unwinds and removes its unfinished files.
/// A second Ctrl-C ends the process at once. One at a time.
class Interrupt {
public:
    Interrupt();
    ~Interrupt();
    Interrupt(const Interrupt&) = delete;
    Interrupt& operator=(const Interrupt&) = delete;

    std::stop_token token() const { return m_stop.get_token(); }

    /// Ends the process by the signal that was caught, if any. That is how a shell knows to stop its loop or script.
    void raiseIfCaught() const;

private:
    std::stop_source m_stop;
    std::thread m_watcher;
};

} // namespace spamm::cli
