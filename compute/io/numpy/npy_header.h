#pragma once

#include "compute/io/streams/byte_stream.h"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spamm {

inline constexpr std::string_view npyMagic = "\x93NUMPY";

struct NpyHeader {
    std::string dtype; ///< Such as "<f8", or "structured".
    bool fortranOrder = false;
    std::vector<Index> shape;
};

/// Leaves the stream at the first element.
NpyHeader readNpyHeader(ByteStream& stream);

/// All that precedes the elements of an array in C order and this machine's byte order. The type is such as "f8".
std::string npyPreamble(std::string_view type, std::span<const Index> shape);

} // namespace spamm
