#include "compute/io/text/text_reader.h"

#include "compute/io/read_limits.h"
#include "compute/io/text/number_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace spamm {
namespace {

/// Small enough for a run's text and numbers to stay in the cache.
constexpr Index runBytes = Index{256} << 10;

struct Run {
    std::string_view text;
    Index lines = 0;
    std::optional<std::string> problem; ///< With the last of its `lines`.
};

/// Takes all of the text.
std::vector<Run> cutIntoRuns(std::string_view& text, char terminator, Index mostRuns)
{
    std::vector<Run> runs;
    while (!text.empty()) {
        const std::size_t end = std::ssize(runs) + 1 == mostRuns ? text.size() : text.find(terminator, runBytes);
        runs.emplace_back().text = text.substr(0, std::min(end, text.size()) + 1);
        text.remove_prefix(runs.back().text.size());
    }
    return runs;
}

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
        throw InputError(fmt::format("{}: neither UTF-8 text nor a known binary format; save it as UTF-8 text (Matrix "
                                     "Market or CSV), .npy, .npz, .mat or HDF5",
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
    return takeLine(m_batch.lines);
}

std::optional<std::string_view> TextReader::peekLine()
{
    if (!hasLines()) {
        return std::nullopt;
    }
    std::string_view lines = m_batch.lines;
    return takeLine(lines);
}

double TextReader::numberOf(std::string_view word) const
{
    const std::optional<double> number = parseNumber(word);
    if (!number || !std::isfinite(*number)) {
        fail(m_lineNumber, numberProblem(word));
    }
    return *number;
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
    while (m_batch.lines.empty() && !m_batch.isLast) {
        loadNext();
        turnToNext();
    }
    return !m_batch.lines.empty();
}

void TextReader::loadNext()
{
    const Index kept = std::ssize(m_batch.partial);
    const Index wanted = std::min(m_runsPerBatch * runBytes - 1, m_stream.sizeBound()) + 1;
    m_next.buffer.resize(std::max(std::ssize(m_next.buffer), kept + wanted));
    std::ranges::copy(m_batch.partial, m_next.buffer.begin());
    const Index count = m_stream.read(std::span(m_next.buffer).subspan(kept, wanted));
    m_next.isLast = count < wanted;

    // A batch is shorter than the limit, so only the line that began in an earlier one can pass it.
    const std::string_view text(m_next.buffer.data(), kept + count);
    const std::size_t firstEnd = text.find(m_terminator, kept);
    m_next.startsTooLong = std::cmp_greater(std::min(firstEnd, text.size()), maxLineBytes);
    const std::size_t wholeLines = firstEnd == std::string_view::npos ? 0 : text.rfind(m_terminator) + 1;
    m_next.lines = m_next.isLast ? text : text.substr(0, wholeLines);
    m_next.partial = text.substr(m_next.lines.size());
}

void TextReader::turnToNext()
{
    std::swap(m_batch, m_next);
    m_stream.report(m_progress);
    if (m_batch.startsTooLong) {
        fail(m_lineNumber + 1, fmt::format("the line is longer than the limit of {} MiB; save so wide a matrix as .npy "
                                           "or Matrix Market",
                                           maxLineBytes >> 20));
    }
}

void TextReader::forEachRun(const RunParser& parse, const std::function<void(Index run)>& merge)
{
    std::vector<Index> unmerged;
    const auto mergeParsed = [&] { std::ranges::for_each(std::exchange(unmerged, {}), merge); };
    for (Index first = 0; hasLines(); first = m_runsPerBatch - first) {
        std::vector<Run> runs = cutIntoRuns(m_batch.lines, m_terminator, m_runsPerBatch);
        parallelFor(std::ssize(runs) + 1, [&](Index task) {
            if (task == 0) {
                mergeParsed();
                if (!m_batch.isLast) {
                    loadNext();
                }
                return;
            }
            Run& run = runs[task - 1];
            Index lines = 0;
            try {
                parse(first + task - 1, run.text, lines);
            } catch (const LineError& error) {
                run.problem = error.what();
            }
            run.lines = lines;
        });
        for (const Run& run : runs) {
            m_lineNumber += run.lines;
            if (run.problem) {
                fail(m_lineNumber, *run.problem);
            }
            unmerged.push_back(first + std::ssize(unmerged));
        }
        if (!m_batch.isLast) {
            turnToNext();
        }
    }
    mergeParsed();
}

} // namespace spamm
