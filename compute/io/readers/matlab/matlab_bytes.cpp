#include "compute/io/readers/matlab/matlab_bytes.h"

#include "compute/io/numpy/npy_elements.h"
#include "compute/io/read_limits.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <new>

namespace spamm {
namespace {

constexpr Index bytesAtOnce = Index{1} << 17;

class InflatedVariable final : public ByteStream {
public:
    InflatedVariable(MatlabBytes& file, Index bytes)
        : ByteStream(file.input().name()), m_file(file), m_bytes(bytes), m_end(file.position() + bytes)
    {
        if (inflateInit(&m_zlib) != Z_OK) {
            throw std::bad_alloc();
        }
    }

    ~InflatedVariable() override { inflateEnd(&m_zlib); }

    Index sizeBound() const override { return m_bytes * bestDeflateRatio; }
    double fraction() const override { return m_file.input().stream().fraction(); }

protected:
    Index fetch(std::span<char> buffer) override
    {
        m_zlib.next_out = reinterpret_cast<Bytef*>(buffer.data());
        m_zlib.avail_out = static_cast<uInt>(buffer.size());
        while (m_zlib.avail_out > 0 && m_status != Z_STREAM_END) {
            if (m_zlib.avail_in == 0) {
                m_packed.resize(std::min(bytesAtOnce, m_end - m_file.position()));
                m_file.read(m_packed);
                m_zlib.next_in = reinterpret_cast<Bytef*>(m_packed.data());
                m_zlib.avail_in = static_cast<uInt>(m_packed.size());
            }
            m_status = inflate(&m_zlib, Z_NO_FLUSH);
            m_file.require(m_status == Z_OK || m_status == Z_STREAM_END);
        }
        return std::ssize(buffer) - m_zlib.avail_out;
    }

private:
    MatlabBytes& m_file;
    Index m_bytes;
    Index m_end;
    z_stream m_zlib{};
    int m_status = Z_OK;
    std::vector<char> m_packed;
};

} // namespace

MatlabBytes::MatlabBytes(const Input& input, ByteStream& stream, std::endian order)
    : m_input(input), m_stream(stream), m_order(order)
{
}

void MatlabBytes::require(bool isSound) const
{
    if (!isSound) {
        m_input.fail("the MATLAB file is truncated or damaged");
    }
}

void MatlabBytes::requireRoomFor(double bytes) const
{
    require(bytes <= std::min(static_cast<double>(m_stream.sizeBound()), 0x1p62)); // A pipe has no bound.
}

void MatlabBytes::read(std::span<char> buffer)
{
    if (m_position / bytesAtOnce != (m_position + std::ssize(buffer)) / bytesAtOnce) {
        m_stream.report(m_input.progress());
    }
    require(m_stream.read(buffer) == std::ssize(buffer));
    m_position += std::ssize(buffer);
}

void MatlabBytes::skipTo(Index position)
{
    require(position >= m_position);
    for (std::vector<char> skipped; m_position < position; read(skipped)) {
        skipped.resize(std::min(bytesAtOnce, position - m_position));
    }
}

Index MatlabBytes::word()
{
    std::array<char, sizeof(std::uint32_t)> bytes{};
    read(bytes);
    if (m_order != std::endian::native) {
        std::ranges::reverse(bytes);
    }
    return std::bit_cast<std::uint32_t>(bytes);
}

std::string MatlabBytes::text(Index bytes)
{
    require(bytes <= maxLineBytes);
    std::string text(bytes, '\0');
    read(text);
    return text;
}

void MatlabBytes::forEachRun(const StoredNumbers& numbers, const RunVisitor& visit)
{
    const NpyElementType& type = elementTypeOf(m_stream, numbers.type);
    std::vector<char> bytes;
    std::vector<double> values;
    for (Index first = 0; first < numbers.count; first += std::ssize(values)) {
        values.resize(std::min(bytesAtOnce / type.bytes, numbers.count - first));
        bytes.resize(values.size() * type.bytes);
        read(bytes);
        type.decode(bytes, m_order, values);
        visit(first, values);
    }
}

Index MatlabBytes::bytesOf(std::string_view type) const
{
    return elementTypeOf(m_stream, type).bytes;
}

void MatlabBytes::inflate(Index bytes, const std::function<void(MatlabBytes&)>& read)
{
    InflatedVariable variable(*this, bytes);
    MatlabBytes inflated(m_input, variable, m_order);
    read(inflated);
    for (std::vector<char> rest(bytesAtOnce); variable.read(rest) > 0;) {
        variable.report(m_input.progress());
    }
}

} // namespace spamm
