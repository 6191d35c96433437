#include "compute/io/streams/zip_writer.h"

#include "compute/io/streams/archive_writer.h"

namespace spamm {

void writeZip(const std::filesystem::path& path, std::span<const ZipMember> members)
{
    OutputFile file(path);
    ArchiveWriter zip(file, ArchiveWriter::Packing::Zip);
    for (const ZipMember& member : members) {
        zip.beginFile(member.name, std::ssize(member.head) + member.restBytes);
        zip.write(member.head);
        for (Index left = member.restBytes; left > 0;) {
            const std::string_view piece = member.nextPiece();
            zip.write(piece);
            left -= std::ssize(piece);
        }
    }
    zip.finish();
    file.commit();
}

} // namespace spamm
