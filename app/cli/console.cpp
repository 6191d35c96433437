#include "app/cli/console.h"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

namespace spamm::cli {
namespace {

constexpr std::string_view eraseLine = "\r\x1b[K";

/// File names may hold control characters, which a terminal would obey.
std::string printable(std::string_view text)
{
    std::string safe(text);
    std::ranges::replace_if(safe, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
    return safe;
}

} // namespace

Console::Console(std::ostream& stream, bool isTerminal, std::stop_token stop)
    : m_stream(stream),
      m_progress(std::move(stop), isTerminal ? std::bind_front(&Console::showProgress, this) : Progress::Listener())
{
}

void Console::clearProgress()
{
    if (std::exchange(m_progressShown, false)) {
        m_stream << eraseLine << std::flush;
    }
}

void Console::message(std::string_view kind, std::string_view text)
{
    clearProgress();
    m_stream << fmt::format("spamm: {}: {}\n", kind, printable(text)) << std::flush;
}

void Console::showProgress(std::string_view activity, double fraction)
{
    if (const Clock::time_point now = Clock::now(); now >= m_nextUpdate) {
        m_nextUpdate = now + std::chrono::milliseconds(100);
        m_progressShown = true;
        m_stream << fmt::format("{}{:3.0f}% {:.70}", eraseLine, 100 * fraction, printable(activity)) << std::flush;
    }
}

} // namespace spamm::cli
