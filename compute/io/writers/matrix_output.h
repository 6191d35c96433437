#pragma once

#include "compute/core/index.h"
#include "compute/core/progress.h"
#include "compute/io/streams/archive_writer.h"
#include "compute/io/streams/output_file.h"

#include <optional>
#include <span>
#include <string>

namespace spamm {

/// What a name that ends in .gz, .bz2, .xz or .zst asks for.
std::optional<ArchiveWriter::Packing> compressionOf(const std::filesystem::path& path);

/// In lower case and with its dot. Of a.mtx.gz it is .mtx.
std::string extensionOfContents(const std::filesystem::path& path);

/// An OutputFile for numbers: it reports progress, and is compressed if its name asks for that.
class MatrixOutput {
public:
    MatrixOutput(const std::filesystem::path& target, Progress progress);

    void write(std::string_view bytes);

    /// As they lie in memory.
    void write(std::span<const double> values);

    /// Throws Cancelled once a stop is requested.
    void report(Index done, Index total) const;

    void commit();

private:
    OutputFile m_file;
    Progress m_progress;
    std::string m_activity;
    std::optional<ArchiveWriter> m_compressor;
};

} // namespace spamm
