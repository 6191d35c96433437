#include "compute/io/numpy/npy_header.h"

#include "compute/io/text/number_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

namespace spamm {
namespace {

[[noreturn]] void failDamaged(const ByteStream& stream, std::string_view cause)
{
    throw InputError(fmt::format("{}: the .npy header {}", stream.name(), cause));
}

std::string readExactly(ByteStream& stream, Index count)
{
    std::string bytes(count, '\0');
    if (stream.read(bytes) < count) {
        failDamaged(stream, "is truncated");
    }
    return bytes;
}

/// The text after a key of the header's Python dictionary; empty if the key is absent. The fields of a structured
/// dtype come first, and may have the name of a key.
std::string_view valueAfter(std::string_view dictionary, std::string_view key)
{
    const std::size_t colon = dictionary.find(':', dictionary.rfind(key));
    return colon == std::string_view::npos ? "" : withoutLeadingBlanks(dictionary.substr(colon + 1));
}

std::vector<Index> parseShape(const ByteStream& stream, std::string_view text)
{
    if (!text.starts_with('(') || text.find(')') == std::string_view::npos) {
        failDamaged(stream, "gives no shape");
    }
    std::string sizes(text.substr(1, text.find(')') - 1));
    // Python 2 wrote long integers with an L.
    std::ranges::replace_if(sizes, [](char c) { return c == ',' || c == 'L'; }, ' ');
    std::vector<Index> shape;
    for (std::string_view rest = trimmed(sizes); !rest.empty();) {
        const std::optional<Index> size = parseWholeNumber(takeWord(rest));
        if (!size || *size < 0) {
            failDamaged(stream, "gives an impossible shape");
        }
        shape.push_back(*size);
    }
    return shape;
}

} // namespace

NpyHeader readNpyHeader(ByteStream& stream)
{
    if (stream.peek(npyMagic.size()) != npyMagic) {
        throw InputError(fmt::format("{}: not a NumPy .npy file", stream.name()));
    }
    const int version = static_cast<unsigned char>(readExactly(stream, npyMagic.size() + 2)[npyMagic.size()]);
    if (version < 1 || version > 3) {
        failDamaged(stream, fmt::format("is of version {}; versions 1 to 3 can be read", version));
    }
    Index length = 0;
    for (Index weight = 1; const char byte : readExactly(stream, version == 1 ? 2 : 4)) {
        length += weight * static_cast<unsigned char>(byte);
        weight *= 256;
    }
    if (length > 65535) {
        failDamaged(stream, "is too long to describe an array of numbers");
    }

    std::string dictionary = readExactly(stream, length);
    std::ranges::replace(dictionary, '"', '\'');
    const std::string_view dtype = valueAfter(dictionary, "'descr'");
    const std::string_view order = valueAfter(dictionary, "'fortran_order'");
    const bool isStructured = dtype.starts_with('[');
    if ((!isStructured && !dtype.starts_with('\'')) || (!order.starts_with("True") && !order.starts_with("False"))) {
        failDamaged(stream, "gives no dtype or no order");
    }
    return {std::string(isStructured ? "structured" : dtype.substr(1, dtype.find('\'', 1) - 1)),
            order.starts_with("True"), parseShape(stream, valueAfter(dictionary, "'shape'"))};
}

std::string npyPreamble(std::string_view type, std::span<const Index> shape)
{
    constexpr char nativeOrder = std::endian::native == std::endian::little ? '<' : '>';
    const char order = type.starts_with('S') || type.ends_with('1') ? '|' : nativeOrder;
    std::string dictionary = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}", order, type,
                                         fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
    // The elements start at a multiple of 64 bytes, after the magic, the version, the length and a newline.
    constexpr Index fixedBytes = std::ssize(npyMagic) + 4;
    dictionary.resize(roundUp(fixedBytes + std::ssize(dictionary) + 1, 64) - fixedBytes, ' ');
    dictionary.back() = '\n';
    const std::string versionAndLength{1, 0, static_cast<char>(dictionary.size() % 256),
                                       static_cast<char>(dictionary.size() / 256)};
    return std::string(npyMagic) + versionAndLength + dictionary;
}

} // namespace spamm
