#include "compute/io/streams/zip_reader.h"

#include "compute/core/errors.h"
#include "compute/io/streams/archive_reader.h"
#include "compute/io/text/number_text.h"

#include <fmt/format.h>

namespace spamm {
namespace {

std::unique_ptr<ByteStream> openMember(std::shared_ptr<ArchiveReader> archive, const std::string& name,
                                       const std::string& member)
{
    while (const std::optional<std::string> file = archive->nextFile()) {
        if (*file == member) {
            return ArchiveReader::openPresentFile(std::move(archive), name);
        }
    }
    throw InputError(fmt::format("{}: cannot read {}: the archive has no such file", name, excerpt(member)));
}

} // namespace

std::vector<std::string> zipMembers(const std::filesystem::path& archive)
{
    ArchiveReader reader(archive);
    std::vector<std::string> members;
    while (std::optional<std::string> file = reader.nextFile()) {
        members.push_back(std::move(*file));
    }
    return members;
}

std::unique_ptr<ByteStream> openZipMember(const std::filesystem::path& archive, const std::string& member)
{
    return openMember(std::make_shared<ArchiveReader>(archive), archive.string(), member);
}

std::unique_ptr<ByteStream> openZipMember(std::span<const char> archive, const std::string& name,
                                          const std::string& member)
{
    return openMember(std::make_shared<ArchiveReader>(archive, name), name, member);
}

} // namespace spamm
