#include "compute/io/text_reader.h"

#include "compute/io/read_limits.h"

#include <fmt/core.h>

#include <algorithm>

namespace spamm {
namespace {

/// Small enough for a run's text and numbers to stay in the cache.
constexpr Index runBytes = Index{256} << 10;

struct Run {
    std::string_view text;
    Index lines = 0;
    std::optional<std::string> problem; ///< With the last of its `lines`.
};

} // namespace

TextReader::TextReader(ByteStream& stream, Progress progress)
    : m_stream(stream), m_progress(std::move(progress)), m_runsPerBatch(std::min(Index{8} * threadCount(), Index{128}))
{
    inspectStart();
}

void TextReader::inspectStart()
{
    std::string byteOrderMark = "\xEF\xBB\xBF";
    if (m_stream.peek(std::ssize(byteOrderMark)) == byteOrderMark) {
        m_stream.read(byteOrderMark);
    }
    const std::string_view start = m_stream.peek(runBytes);
    if (start.find('\0') != std::string_view::npos) {
        throw InputError(fmt::format("{}: neither UTF-8 text nor a NumPy file; save it as UTF-8 text (Matrix Market or "
                                     "CSV), .npy or .npz",
                                     m_stream.name()));
    }
    // Spreadsheets on the Mac can end lines with a carriage return alone.
    if (start.find('\n') == std::string_view::npos && start.find('\r') < start.find_last_not_of('\r')) {
        m_terminator = '\r';
    }
}

std::optional<std::string_view> TextReader::nextLine()
{
    if (!hasLines()) {
        return std::nullopt;
    }
    ++m_lineNumber;
    return takeLine(m_lines);
}

std::string TextReader::where(Index line) const
{
    return fmt::format("{}, line {}", m_stream.name(), line);
}

void TextReader::fail(Index line, std::string_view cause) const
{
    throw InputError(fmt::format("{}: {}", where(line), cause));
}

bool TextReader::hasLines()
{
    while (m_lines.empty() && !m_ended) {
        loadBatch();
    }
    return !m_lines.empty();
}

void TextReader::loadBatch()
{
    m_stream.report(m_progress);
    const Index kept = std::ssize(m_partial);
    const Index wanted = std::min(m_runsPerBatch * runBytes - 1, m_stream.sizeBound()) + 1;
    std::char_traits<char>::move(m_buffer.data(), m_partial.data(), kept);
    m_buffer.resize(std::max(std::ssize(m_buffer), kept + wanted));
    const Index count = m_stream.read(std::span(m_buffer).subspan(kept, wanted));
    m_ended = count < wanted;

    // A batch is shorter than the limit, so only the line that began in an earlier one can pass it.
    const std::string_view text(m_buffer.data(), kept + count);
    const std::size_t firstEnd = text.find(m_terminator, kept);
    if (std::cmp_greater(std::min(firstEnd, text.size()), maxLineBytes)) {
        fail(m_lineNumber + 1, fmt::format("the line is longer than the limit of {} MiB; save so wide a matrix as .npy "
                                           "or Matrix Market",
                                           maxLineBytes >> 20));
    }
    const std::size_t wholeLines = firstEnd == std::string_view::npos ? 0 : text.rfind(m_terminator) + 1;
    m_lines = m_ended ? text : text.substr(0, wholeLines);
    m_partial = text.substr(m_lines.size());
}

void TextReader::forEachRun(const RunParser& parse, const std::function<void(Index run)>& merge)
{
    while (hasLines()) {
        std::vector<Run> runs;
        while (!m_lines.empty()) {
            const bool isLast = std::ssize(runs) + 1 == m_runsPerBatch;
            const std::size_t end = isLast ? std::string_view::npos : m_lines.find(m_terminator, runBytes);
            runs.emplace_back().text = m_lines.substr(0, std::min(end, m_lines.size()) + 1);
            m_lines.remove_prefix(runs.back().text.size());
        }
        parallelFor(std::ssize(runs), [&](Index run) {
            Index lines = 0;
            try {
                parse(run, runs[run].text, lines);
            } catch (const LineError& error) {
                runs[run].problem = error.what();
            }
            runs[run].lines = lines;
        });
        for (Index run = 0; run < std::ssize(runs); ++run) {
            m_lineNumber += runs[run].lines;
            if (const std::optional<std::string>& problem = runs[run].problem) {
                fail(m_lineNumber, *problem);
            }
            merge(run);
        }
    }
}

} // namespace spamm
