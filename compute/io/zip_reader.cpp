#include "compute/io/zip_reader.h"

#include "compute/io/number_text.h"

#include <fmt/core.h>
#include <zip.h>

#include <algorithm>

namespace spamm {
namespace {

using Archive = std::unique_ptr<zip_t, void (*)(zip_t*)>;

Archive openArchive(const std::filesystem::path& path)
{
    Archive archive(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard);
    if (!archive) {
        throw InputError(fmt::format("{}: the zip archive is truncated, damaged or not a regular file", path.string()));
    }
    return archive;
}

class MemberStream final : public ByteStream {
public:
    MemberStream(Archive archive, const std::string& archiveName, const std::string& member)
        : ByteStream(archiveName),
          m_archive(std::move(archive)),
          m_file(zip_fopen(m_archive.get(), member.c_str(), 0), zip_fclose)
    {
        zip_stat_t status{};
        if (!m_file || zip_stat(m_archive.get(), member.c_str(), 0, &status) != 0) {
            throw InputError(
                fmt::format("{}: cannot read {}: {}", name(), excerpt(member), zip_strerror(m_archive.get())));
        }
        m_size = static_cast<Index>(std::min(status.size, zip_uint64_t{1} << 62U));
    }

    Index sizeBound() const override { return m_size; }
    double fraction() const override { return static_cast<double>(m_fetched) / static_cast<double>(m_size + 1); }

protected:
    Index fetch(std::span<char> buffer) override
    {
        const Index count = zip_fread(m_file.get(), buffer.data(), buffer.size());
        if (count < 0) {
            throw InputError(fmt::format("{}: the archive is damaged: {}", name(), zip_file_strerror(m_file.get())));
        }
        m_fetched += count;
        return count;
    }

private:
    Archive m_archive;
    std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> m_file;
    Index m_size = 0;
    Index m_fetched = 0;
};

} // namespace

std::vector<std::string> zipMembers(const std::filesystem::path& archive)
{
    const Archive opened = openArchive(archive);
    std::vector<std::string> members;
    for (Index index = 0; index < zip_get_num_entries(opened.get(), 0); ++index) {
        if (const char* member = zip_get_name(opened.get(), index, 0)) {
            members.emplace_back(member);
        }
    }
    return members;
}

std::unique_ptr<ByteStream> openZipMember(const std::filesystem::path& archive, const std::string& member)
{
    return std::make_unique<MemberStream>(openArchive(archive), archive.string(), member);
}

std::unique_ptr<ByteStream> openZipMember(std::span<const char> archive, const std::string& name,
                                          const std::string& member)
{
    zip_source_t* bytes = zip_source_buffer_create(archive.data(), archive.size(), 0, nullptr);
    Archive opened(zip_open_from_source(bytes, ZIP_RDONLY, nullptr), zip_discard);
    if (!opened) {
        zip_source_free(bytes);
        throw InputError(fmt::format("{}: the zip archive is damaged", name));
    }
    return std::make_unique<MemberStream>(std::move(opened), name, member);
}

} // namespace spamm
