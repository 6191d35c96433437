#pragma once

#include "compute/core/parallel.h"
#include "compute/io/streams/byte_stream.h"

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace spamm {

/// Thrown by the parser of one line, which does not know its number. TextReader adds that and the file's name.
class LineError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Streams the lines of UTF-8 text: one by one for the head of a file, then on all threads for its body.
class TextReader {
public:
    TextReader(ByteStream& stream, Progress progress);

    const ByteStream& stream() const { return m_stream; }

    /// The view is good until the next call.
    std::optional<std::string_view> nextLine();

    /// The line that nextLine() will give. This also ends the life of earlier views.
    std::optional<std::string_view> peekLine();

    /// A word of the line that was read last, as a finite number. Throws InputError if it is none.
    double numberOf(std::string_view word) const;

    /// Of the line that was read last, from 1.
    Index lineNumber() const { return m_lineNumber; }

    /// The file and a line of it, for opening a message.
    std::string where(Index line) const;
    [[noreturn]] void fail(Index line, std::string_view cause) const;

    /// Cuts the remaining lines into runs. parseLine(line, part) gathers each run into a Part of its own, on any
    /// thread; merge(part) then takes the parts one at a time, in the order of the file, and leaves them empty.
    template <typename Part, typename ParseLine, typename Merge>
    void parseRest(const ParseLine& parseLine, const Merge& merge)
    {
        std::vector<Part> parts(2 * m_runsPerBatch);
        const auto parseRun = [&](Index run, std::string_view text, Index& lines) {
            // On the stack, since neighbouring parts share cache lines.
            Part part = std::move(parts[run]);
            while (!text.empty()) {
                ++lines;
                parseLine(takeLine(text), part);
            }
            parts[run] = std::move(part);
        };
        forEachRun(parseRun, [&](Index run) { merge(parts[run]); });
    }

private:
    /// Some megabytes of the stream.
    struct Batch {
        std::vector<char> buffer;
        std::string_view lines;   ///< The whole lines in the buffer that are still unread.
        std::string_view partial; ///< What follows them there.
        bool isLast = false;
        bool startsTooLong = false;
    };

    using RunParser = std::function<void(Index run, std::string_view text, Index& lines)>;

    std::string_view takeLine(std::string_view& text) const
    {
        const std::string_view line = text.substr(0, text.find(m_terminator));
        text.remove_prefix(std::min(text.size(), line.size() + 1));
        return line;
    }

    /// While one batch is parsed, one thread merges the batch before it and loads the batch after it. So runs are
    /// numbered up to twice the runs of a batch.
    void forEachRun(const RunParser& parse, const std::function<void(Index run)>& merge);

    /// Loads the next batch if no whole line is left. False at the end of the stream.
    bool hasLines();
    void loadNext();
    void turnToNext();
    void inspectStart();

    ByteStream& m_stream;
    Progress m_progress;
    Index m_runsPerBatch;
    Batch m_batch;
    Batch m_next;
    char m_terminator = '\n';
    Index m_lineNumber = 0;
};

} // namespace spamm
