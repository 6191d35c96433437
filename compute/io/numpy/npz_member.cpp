#include "compute/io/numpy/npz_member.h"

#include "compute/io/read_limits.h"
#include "compute/io/streams/zip_reader.h"

#include <fmt/format.h>

namespace spamm {

NpzMember::NpzMember(const std::filesystem::path& archive, std::string name, std::size_t dimensions, ComplexAs part)
    : m_name(std::move(name)),
      m_stream(openZipMember(archive, m_name)),
      m_header(readNpyHeader(*m_stream)),
      m_elements(*m_stream, m_header, part)
{
    if (m_header.shape.size() != dimensions) {
        throw InputError(fmt::format("{}: {} must have {}", m_stream->name(), m_name,
                                     dimensions == 1 ? "one dimension" : fmt::format("{} dimensions", dimensions)));
    }
}

std::vector<Index> NpzMember::allIndices(const Interval& range)
{
    requireRoomToRead(m_stream->name(), static_cast<double>(count()) * sizeof(Index));
    std::vector<Index> indices(count());
    readIndices(std::span(indices), range);
    finish();
    return indices;
}

void NpzMember::finish()
{
    skipTo(count());
    m_elements.requireEnd();
}

void NpzMember::failOutside(double value, const Interval& range) const
{
    throw InputError(fmt::format("{}: {} holds {}, which is outside the range {} to {}", m_stream->name(), m_name,
                                 value, range.first, range.end() - 1));
}

} // namespace spamm
