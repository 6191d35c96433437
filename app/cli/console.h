#pragma once

#include "compute/core/progress.h"

#include <chrono>
#include <iosfwd>
#include <stop_token>
#include <string_view>

namespace spamm::cli {

/// Standard error: messages, and on a terminal one line of progress that they replace.
class Console {
public:
    Console(std::ostream& stream, bool isTerminal, std::stop_token stop);
    Console(const Console&) = delete;
    Console& operator=(const Console&) = delete;
    ~Console() = default;

    const Progress& progress() const { return m_progress; }

    void note(std::string_view text) { message("note", text); }
    void warn(std::string_view text) { message("warning", text); }
    void error(std::string_view text) { message("error", text); }

    void clearProgress();

private:
    using Clock = std::chrono::steady_clock;

    void message(std::string_view kind, std::string_view text);
    void showProgress(std::string_view activity, double fraction);

    std::ostream& m_stream;
    Progress m_progress;
    Clock::time_point m_nextUpdate;
    bool m_progressShown = false;
};

} // namespace spamm::cli
