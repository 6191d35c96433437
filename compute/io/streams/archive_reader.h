#pragma once

#include "compute/io/streams/byte_stream.h"

#include <exception>
#include <optional>
#include <vector>

struct archive; // NOLINT(readability-identifier-naming): libarchive's name

namespace spamm {

/// Walks once over the files of an archive, through libarchive. Every failure throws InputError.
class ArchiveReader {
public:
    enum class Packing {
        Tar,
        Compressed, ///< One file without a name, in bzip2, xz, zstd or gzip.
    };

    /// Of a zip file.
    explicit ArchiveReader(const std::filesystem::path& zip);

    /// Of a zip file in memory, which must outlive this.
    ArchiveReader(std::span<const char> zip, std::string name);

    /// The stream must outlive this.
    ArchiveReader(ByteStream& stream, Packing packing);

    ArchiveReader(const ArchiveReader&) = delete;
    ArchiveReader& operator=(const ArchiveReader&) = delete;
    ~ArchiveReader() = default;

    /// Moves on to the next file and gives its path, passing over folders and links. None at the end.
    std::optional<std::string> nextFile();

    /// The bytes of the archive's present file, until nextFile() is called again.
    static std::unique_ptr<ByteStream> openPresentFile(std::shared_ptr<ArchiveReader> archive, std::string name);

private:
    class FileStream;

    ArchiveReader(std::string name, ByteStream* packed);

    [[noreturn]] void fail() const;
    Index read(std::span<char> buffer);

    std::string m_name;
    ByteStream* m_packed; ///< Null for a zip file.
    std::vector<char> m_block;
    std::exception_ptr m_failure; ///< Of m_packed. An exception cannot pass through libarchive.
    std::optional<Index> m_fileSize;
    std::unique_ptr<archive, int (*)(archive*)> m_archive;
};

} // namespace spamm
