#include "compute/io/npy.h"

#include "compute/io/matrix_output.h"
#include "compute/io/npy_header.h"
#include "compute/io/number_text.h"
#include "compute/io/read_limits.h"
#include "compute/matrix/dense_source.h"
#include "compute/core/large_vector.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace spamm {
namespace {

constexpr Index chunkElements = Index{1} << 17;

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

struct ElementType {
    std::string_view code;
    Index bytes;
    void (*decode)(const char* bytes, std::span<double> values);
};

template <typename T>
constexpr ElementType elementType(std::string_view code)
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

const ElementType& elementTypeOf(const ByteStream& stream, std::string_view dtype)
{
    const std::string_view code = dtype.substr(dtype.find_first_of("<>|=") == 0 ? 1 : 0);
    for (const ElementType& type : elementTypes) {
        if (type.code == code) {
            return type;
        }
    }
    throw InputError(fmt::format("{}: the dtype is {}{}; save real floats of up to 64 bits, integers or booleans",
                                 stream.name(), code.starts_with('c') ? "complex, " : "", excerpt(dtype)));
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

std::vector<double> inCOrder(std::span<const double> values, std::span<const Index> shape, const Progress& progress)
{
    std::vector<Index> strides(shape.size(), 1);
    for (Index axis = std::ssize(shape) - 1; axis > 0; --axis) {
        strides[axis - 1] = strides[axis] * shape[axis];
    }
    std::vector<double> ordered(values.size());
    std::vector<Index> position(shape.size());
    Index offset = 0;
    for (const double value : values) {
        ordered[offset] = value;
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            offset += strides[axis];
            if (++position[axis] < shape[axis]) {
                break;
            }
            offset -= strides[axis] * std::exchange(position[axis], 0);
            progress.throwIfStopped();
        }
    }
    return ordered;
}

[[noreturn]] void failTruncated(const ByteStream& stream, const NpyHeader& header)
{
    throw InputError(fmt::format("{}: the file is truncated: it ends before the {} array that it declares",
                                 stream.name(), fmt::join(header.shape, "×")));
}

Index checkedCount(const ByteStream& stream, const NpyHeader& header, const ElementType& type)
{
    double count = 1.0;
    for (const Index size : header.shape) {
        if (size == 0) {
            return 0;
        }
        count *= static_cast<double>(size);
    }
    if (count * static_cast<double>(type.bytes) > static_cast<double>(stream.sizeBound())) {
        failTruncated(stream, header);
    }
    requireRoomToRead(stream.name(), count * sizeof(double) * (header.fortranOrder ? 2 : 1));
    return static_cast<Index>(count);
}

std::vector<double> readElements(ByteStream& stream, const NpyHeader& header, const Progress& progress)
{
    const ElementType& type = elementTypeOf(stream, header.dtype);
    const bool swapped = header.dtype.starts_with(std::endian::native == std::endian::little ? '>' : '<');
    const Index count = checkedCount(stream, header, type);

    std::vector<double> values;
    reserveLarge(values, count);
    std::vector<char> bytes;
    for (Index done = 0; done < count; done += chunkElements) {
        stream.report(progress);
        values.resize(std::min(count, done + chunkElements));
        const std::span<double> chunk = std::span(values).subspan(done);
        bytes.resize(chunk.size() * type.bytes);
        if (stream.read(bytes) < std::ssize(bytes)) {
            failTruncated(stream, header);
        }
        for (auto element = bytes.begin(); swapped && element != bytes.end(); element += type.bytes) {
            std::reverse(element, element + type.bytes);
        }
        type.decode(bytes.data(), chunk);
        const auto bad = std::ranges::find_if_not(chunk, [](double value) { return std::isfinite(value); });
        if (bad != chunk.end()) {
            throw InputError(fmt::format("{}: element [{}] is not a finite number", stream.name(),
                                         fmt::join(positionOf(done + (bad - chunk.begin()), header), ", ")));
        }
    }
    // Reading to the end also has a compressed stream verify its checksum.
    if (!stream.peek(1).empty()) {
        throw InputError(fmt::format("{}: more bytes follow the array; save one array to a file", stream.name()));
    }
    if (header.fortranOrder && count > 0) {
        return inCOrder(values, header.shape, progress);
    }
    return values;
}

} // namespace

Tensor readNpy(const std::filesystem::path& path, const Progress& progress)
{
    return readNpy(*openFile(path), progress);
}

Tensor readNpy(ByteStream& stream, const Progress& progress)
{
    const NpyHeader header = readNpyHeader(stream);
    return {header.shape, readElements(stream, header, progress)};
}

SourcePtr readNpyMatrix(ByteStream& stream, const Progress& progress)
{
    const NpyHeader header = readNpyHeader(stream);
    if (header.shape.size() != 2) {
        throw InputError(fmt::format("{}: the array has shape ({}), but a matrix has two dimensions; reshape it",
                                     stream.name(), fmt::join(header.shape, ", ")));
    }
    requireReadableShape(stream.name(), header.shape[0], header.shape[1]);
    return std::make_shared<DenseSource>(
        stream.name(), Grid<double>(header.shape[0], header.shape[1], readElements(stream, header, progress)));
}

void writeNpy(const std::filesystem::path& path, const Tensor& tensor, const Progress& progress)
{
    MatrixOutput output(path, progress);
    output.write(npyPreamble(tensor.shape));
    const Index count = std::ssize(tensor.values);
    for (Index done = 0; done < count; done += chunkElements) {
        output.report(done, count);
        output.write(std::span(tensor.values).subspan(done, std::min(chunkElements, count - done)));
    }
    output.commit();
}

} // namespace spamm
