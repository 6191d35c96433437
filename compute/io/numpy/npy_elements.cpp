#include "compute/io/numpy/npy_elements.h"

#include "compute/io/text/number_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace spamm {
namespace {

constexpr Index elementsInCache = Index{1} << 15;

/// IEEE binary16, for which C++20 has no type.
struct Half {
    std::uint16_t bits;

    explicit operator double() const
    {
        const int exponent = (bits >> 10) & 31;
        const int fraction = bits & 1023;
        if (exponent == 31) {
            return std::numeric_limits<double>::quiet_NaN();
        }
        const double magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
        return (bits >> 15) != 0 ? -magnitude : magnitude;
    }
};

template <typename T>
constexpr NpyElementType elementType(std::string_view code)
{
    return {code, sizeof(T), [](const char* bytes, std::span<double> values) {
                for (double& value : values) {
                    T element{};
                    std::memcpy(&element, bytes, sizeof element);
                    value = static_cast<double>(element);
                    bytes += sizeof element;
                }
            }};
}

constexpr std::array elementTypes{
    elementType<double>("f8"),        elementType<float>("f4"),         elementType<Half>("f2"),
    elementType<std::int64_t>("i8"),  elementType<std::int32_t>("i4"),  elementType<std::int16_t>("i2"),
    elementType<std::int8_t>("i1"),   elementType<std::uint64_t>("u8"), elementType<std::uint32_t>("u4"),
    elementType<std::uint16_t>("u2"), elementType<std::uint8_t>("u1"),  elementType<std::uint8_t>("b1")};

std::string_view codeOf(std::string_view dtype)
{
    return dtype.substr(dtype.find_first_of("<>|=") == 0 ? 1 : 0);
}

std::vector<Index> positionOf(Index offset, const NpyHeader& header)
{
    std::vector<Index> position(header.shape.size());
    for (std::size_t step = 0; step < position.size(); ++step) {
        const std::size_t axis = header.fortranOrder ? step : position.size() - 1 - step;
        position[axis] = offset % header.shape[axis];
        offset /= header.shape[axis];
    }
    return position;
}

[[noreturn]] void failTruncated(const ByteStream& stream, const NpyHeader& header)
{
    throw InputError(fmt::format("{}: the file is truncated: it ends before the {} array that it declares",
                                 stream.name(), fmt::join(header.shape, "×")));
}

Index checkedCount(const ByteStream& stream, const NpyHeader& header, Index elementBytes)
{
    double count = 1.0;
    for (const Index size : header.shape) {
        if (size == 0) {
            return 0;
        }
        count *= static_cast<double>(size);
    }
    if (count * static_cast<double>(elementBytes) > static_cast<double>(stream.sizeBound())) {
        failTruncated(stream, header);
    }
    return static_cast<Index>(std::min(count, 0x1p62)); // A pipe has no bound.
}

} // namespace

void NpyElementType::decode(std::span<char> elements, std::endian order, std::span<double> values) const
{
    for (auto element = elements.begin(); order != std::endian::native && element != elements.end(); element += bytes) {
        std::reverse(element, element + bytes);
    }
    convert(elements.data(), values);
}

const NpyElementType& elementTypeOf(const ByteStream& stream, std::string_view dtype)
{
    const std::string_view code = codeOf(dtype);
    for (const NpyElementType& type : elementTypes) {
        if (type.code == code || (type.code == "f8" && code == "c16") || (type.code == "f4" && code == "c8")) {
            return type;
        }
    }
    if (code.starts_with('O')) {
        throw InputError(fmt::format("{}: the dtype is object, so the file holds a pickle, which is never loaded. That "
                                     "is what numpy.save makes of a sparse matrix: use scipy.sparse.save_npz instead",
                                     stream.name()));
    }
    throw InputError(
        fmt::format("{}: the dtype is {}; save floats of up to 64 bits or complex pairs of them, integers or booleans",
                    stream.name(), excerpt(dtype)));
}

bool holdsComplex(const NpyHeader& header)
{
    return codeOf(header.dtype).starts_with('c');
}

NpyElements::NpyElements(ByteStream& stream, NpyHeader header, ComplexAs complex)
    : m_stream(stream),
      m_header(std::move(header)),
      m_type(elementTypeOf(stream, m_header.dtype)),
      m_elementBytes(m_type.bytes * (holdsComplex(m_header) ? 2 : 1)),
      m_width(holdsComplex(m_header) && complex == ComplexAs::Pair ? 2 : 1),
      m_firstByte(holdsComplex(m_header) && complex == ComplexAs::ImaginaryPart ? m_type.bytes : 0),
      m_count(checkedCount(stream, m_header, m_elementBytes))
{
    if (holdsComplex(m_header) && complex == ComplexAs::Refused) {
        throw InputError(fmt::format("{}: the dtype is complex, but this needs real numbers", stream.name()));
    }
}

void NpyElements::read(std::span<double> values, Index step)
{
    const Index first = m_done;
    const Index each = ceilDiv(elementsInCache, step) * m_width;
    for (Index done = 0; done < std::ssize(values); done += each) {
        skipTo(first + done / m_width * step);
        readChunk(values.subspan(done, std::min(each, std::ssize(values) - done)), step);
    }
}

void NpyElements::skipTo(Index offset)
{
    while (m_done < offset) {
        fetch(std::min(elementsInCache, offset - m_done));
    }
}

void NpyElements::fetch(Index count)
{
    m_bytes.resize(count * m_elementBytes);
    if (m_stream.read(m_bytes) < std::ssize(m_bytes)) {
        failTruncated(m_stream, m_header);
    }
    m_done += count;
}

void NpyElements::readChunk(std::span<double> values, Index step)
{
    const Index first = m_done;
    const Index count = std::ssize(values) / m_width;
    const Index kept = m_width * m_type.bytes;
    fetch((count - 1) * step + 1);
    for (Index at = 0; step * m_elementBytes > kept && at < count; ++at) {
        std::memmove(&m_bytes[at * kept], &m_bytes[at * step * m_elementBytes + m_firstByte], kept);
    }
    m_bytes.resize(values.size() * m_type.bytes);
    const std::endian unlessBig = m_header.dtype.starts_with('<') ? std::endian::little : std::endian::native;
    m_type.decode(m_bytes, m_header.dtype.starts_with('>') ? std::endian::big : unlessBig, values);
    const auto bad = std::ranges::find_if_not(values, [](double value) { return std::isfinite(value); });
    if (bad != values.end()) {
        throw InputError(
            fmt::format("{}: element [{}] is not a finite number", m_stream.name(),
                        fmt::join(positionOf(first + (bad - values.begin()) / m_width * step, m_header), ", ")));
    }
}

void NpyElements::requireEnd()
{
    if (!m_stream.peek(1).empty()) {
        throw InputError(fmt::format("{}: more bytes follow the array; save one array to a file", m_stream.name()));
    }
}

} // namespace spamm
