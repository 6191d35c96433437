#pragma once

#include "compute/core/index.h"
#include "compute/io/streams/output_file.h"

#include <exception>
#include <memory>
#include <string>

struct archive; // NOLINT(readability-identifier-naming): libarchive's name

namespace spamm {

/// Packs files into an OutputFile, through libarchive. Every failure throws std::system_error, naming the file.
class ArchiveWriter {
public:
    /// All but Zip hold one file, whose name and size are not stored.
    enum class Packing { Zip, Gzip, Bzip2, Xz, Zstd };

    /// The file must outlive this.
    ArchiveWriter(OutputFile& file, Packing packing);
    ~ArchiveWriter();
    ArchiveWriter(const ArchiveWriter&) = delete;
    ArchiveWriter& operator=(const ArchiveWriter&) = delete;

    void beginFile(const std::string& name, Index bytes);
    void write(std::string_view bytes);
    void finish();

private:
    void require(bool succeeded) const;

    OutputFile& m_file;
    bool m_isAbandoned = false;
    std::exception_ptr m_failure; ///< Of m_file. An exception cannot pass through libarchive.
    std::unique_ptr<archive, int (*)(archive*)> m_archive;
};

} // namespace spamm
