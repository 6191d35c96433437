#pragma once

#include "compute/io/readers/reader.h"

#include <bit>
#include <functional>
#include <span>

namespace spamm {

/// Numbers of one type that come next in a file. The type is NumPy's code, such as "f8".
struct StoredNumbers {
    std::string_view type;
    Index count = 0;
};

/// The bytes of a MATLAB file before version 7.3, or of one compressed variable in it. Whatever ends early throws
/// InputError.
class MatlabBytes {
public:
    using RunVisitor = std::function<void(Index first, std::span<const double> values)>;

    /// The input and the stream outlive this.
    MatlabBytes(const Input& input, ByteStream& stream, std::endian order);

    const Input& input() const { return m_input; }
    Index position() const { return m_position; }
    bool atEnd() { return m_stream.peek(1).empty(); }

    /// Calls the file damaged otherwise.
    void require(bool isSound) const;

    /// So a false size is refused before anything is allocated for it.
    void requireRoomFor(double bytes) const;

    void read(std::span<char> buffer);
    void skipTo(Index position);

    /// Unsigned, of 32 bits.
    Index word();
    std::string text(Index bytes);

    void forEachRun(const StoredNumbers& numbers, const RunVisitor& visit);
    Index bytesOf(std::string_view type) const;

    /// Has `read` read the start of what so many of the next bytes inflate to, and then verifies their checksum.
    void inflate(Index bytes, const std::function<void(MatlabBytes&)>& read);

private:
    const Input& m_input;
    ByteStream& m_stream;
    std::endian m_order;
    Index m_position = 0;
};

} // namespace spamm
