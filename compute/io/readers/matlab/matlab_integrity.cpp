#include "compute/io/readers/matlab/matlab_integrity.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <functional>
#include <new>

namespace spamm {
namespace {

constexpr Index blockBytes = Index{1} << 17;

void require(bool isWhole, const Input& input)
{
    if (!isWhole) {
        input.fail("the MATLAB file is truncated or damaged");
    }
}

Index readWord(const Input& input, bool isBigEndian)
{
    std::array<char, 4> bytes{};
    require(input.stream().read(bytes) == std::ssize(bytes), input);
    if (!isBigEndian) {
        std::ranges::reverse(bytes);
    }
    Index word = 0;
    for (const char byte : bytes) {
        word = 256 * word + static_cast<unsigned char>(byte);
    }
    return word;
}

void passOver(const Input& input, Index bytes, const std::function<void(std::span<char>)>& visit = {})
{
    std::vector<char> block;
    for (; bytes > 0; bytes -= blockBytes) {
        input.stream().report(input.progress());
        block.resize(std::min(bytes, blockBytes));
        require(input.stream().read(block) == std::ssize(block), input);
        if (visit) {
            visit(block);
        }
    }
}

void verifyCompressed(const Input& input, Index bytes)
{
    z_stream stream{};
    if (inflateInit(&stream) != Z_OK) {
        throw std::bad_alloc();
    }
    const std::unique_ptr<z_stream, int (*)(z_stream*)> end(&stream, inflateEnd);
    std::vector<Bytef> unpacked(blockBytes);
    int status = Z_OK;
    passOver(input, bytes, [&](std::span<char> block) {
        stream.next_in = reinterpret_cast<Bytef*>(block.data());
        stream.avail_in = static_cast<uInt>(block.size());
        while (status == Z_OK && stream.avail_in > 0) {
            stream.next_out = unpacked.data();
            stream.avail_out = blockBytes;
            status = inflate(&stream, Z_NO_FLUSH);
        }
    });
    require(status == Z_STREAM_END, input);
}

} // namespace

void requireWholeMatlab4(const Input& input)
{
    // The type's thousands give the byte order, and its tens the kind of number.
    const bool isBigEndian = input.start().starts_with(std::string_view("\0\0\3", 3)) ||
                             input.start().starts_with(std::string_view("\0\0\4", 3));
    constexpr std::array<double, 10> elementBytes{8, 4, 4, 2, 2, 1};
    while (!input.stream().peek(1).empty()) {
        std::array<Index, 5> head{};
        std::ranges::generate(head, [&] { return readWord(input, isBigEndian); });
        const auto [type, rows, cols, isComplex, nameBytes] = head;
        const double bytes = static_cast<double>(rows) * static_cast<double>(cols) * elementBytes[type / 10 % 10] *
                             (isComplex != 0 ? 2 : 1);
        require(bytes <= static_cast<double>(input.stream().sizeBound()), input);
        passOver(input, nameBytes + static_cast<Index>(bytes));
    }
}

void requireWholeMatlab5(const Input& input)
{
    constexpr Index headerBytes = 128;
    constexpr Index compressedType = 15;
    const bool isBigEndian = input.start().substr(0, headerBytes).ends_with("MI");
    passOver(input, headerBytes);
    while (!input.stream().peek(1).empty()) {
        const Index type = readWord(input, isBigEndian);
        const Index bytes = readWord(input, isBigEndian);
        if (type == compressedType) {
            verifyCompressed(input, bytes);
        } else {
            passOver(input, bytes);
        }
    }
}

} // namespace spamm
