#include "compute/io/writers/matrix_output.h"

#include "compute/io/text/number_text.h"

namespace spamm {

std::optional<ArchiveWriter::Packing> compressionOf(const std::filesystem::path& path)
{
    using enum ArchiveWriter::Packing;
    const std::string extension = lowerCase(path.extension().string());
    for (const auto& [known, packing] : {std::pair(".gz", Gzip), {".bz2", Bzip2}, {".xz", Xz}, {".zst", Zstd}}) {
        if (extension == known) {
            return packing;
        }
    }
    return std::nullopt;
}

std::string extensionOfContents(const std::filesystem::path& path)
{
    return lowerCase((compressionOf(path) ? path.stem() : path).extension().string());
}

MatrixOutput::MatrixOutput(const std::filesystem::path& target, Progress progress)
    : m_file(target), m_progress(std::move(progress)), m_activity("Writing " + target.filename().string())
{
    if (const std::optional<ArchiveWriter::Packing> packing = compressionOf(target)) {
        m_compressor.emplace(m_file, *packing).beginFile("contents", 0);
    }
}

void MatrixOutput::write(std::string_view bytes)
{
    if (m_compressor) {
        m_compressor->write(bytes);
    } else {
        m_file.write(bytes);
    }
}

void MatrixOutput::write(std::span<const double> values)
{
    write(std::string_view(reinterpret_cast<const char*>(values.data()), values.size_bytes()));
}

void MatrixOutput::report(Index done, Index total) const
{
    m_progress.report(m_activity, static_cast<double>(done) / static_cast<double>(total));
}

void MatrixOutput::commit()
{
    m_progress.throwIfStopped();
    if (m_compressor) {
        m_compressor->finish();
    }
    m_file.commit();
}

} // namespace spamm
