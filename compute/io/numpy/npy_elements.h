#pragma once

#include "compute/io/numpy/npy_header.h"

#include <bit>
#include <span>
#include <string_view>
#include <vector>

namespace spamm {

struct NpyElementType {
    std::string_view code;
    Index bytes;
    void (*convert)(const char* bytes, std::span<double> values);

    /// This spoils the elements.
    void decode(std::span<char> elements, std::endian order, std::span<double> values) const;
};

/// Of a real element, or of either part of a complex one. Throws InputError unless those are numbers.
const NpyElementType& elementTypeOf(const ByteStream& stream, std::string_view dtype);

bool holdsComplex(const NpyHeader& header);

/// What is read of each element of a complex array.
enum class ComplexAs { Refused, RealPart, ImaginaryPart, Pair };

/// Streams the elements of an .npy array as doubles, in the order of the file. Every failure throws InputError.
class NpyElements {
public:
    /// The stream is at the first element, and outlives this.
    NpyElements(ByteStream& stream, NpyHeader header, ComplexAs complex = ComplexAs::Refused);

    /// As declared. The stream may be long enough for them.
    Index count() const { return m_count; }

    /// The values that each of them gives.
    Index width() const { return m_width; }

    /// The next element and those at each `step` after it, which must be finite.
    void read(std::span<double> values, Index step = 1);

    /// Passes over all elements before this one, whatever their values.
    void skipTo(Index offset);

    /// After the last element. This also has a compressed stream verify its checksum.
    void requireEnd();

private:
    void fetch(Index count);
    void readChunk(std::span<double> values, Index step);

    ByteStream& m_stream;
    NpyHeader m_header;
    NpyElementType m_type; ///< Of a real element, or of either part.
    Index m_elementBytes;
    Index m_width;
    Index m_firstByte; ///< That is read of an element.
    Index m_count;
    Index m_done = 0;
    std::vector<char> m_bytes;
};

} // namespace spamm
