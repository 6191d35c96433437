#include "compute/io/streams/archive_writer.h"

#include <archive.h>
#include <archive_entry.h>

#include <cerrno>
#include <new>

namespace spamm {
namespace {

int choose(archive* writer, ArchiveWriter::Packing packing)
{
    using enum ArchiveWriter::Packing;
    if (packing == Zip) {
        archive_write_set_format_zip(writer);
        return archive_write_set_options(writer, "compression=store");
    }
    archive_write_set_format_raw(writer);
    switch (packing) {
    case Bzip2: archive_write_add_filter_bzip2(writer); break;
    case Xz: archive_write_add_filter_xz(writer); break;
    case Zstd: archive_write_add_filter_zstd(writer); break;
    default: archive_write_add_filter_gzip(writer); archive_write_set_options(writer, "!timestamp");
    }
    // Digits gain little from a slower search.
    return archive_write_set_options(writer, "compression-level=1");
}

} // namespace

ArchiveWriter::ArchiveWriter(OutputFile& file, Packing packing)
    : m_file(file), m_archive(archive_write_new(), archive_write_free)
{
    if (!m_archive) {
        throw std::bad_alloc();
    }
    const auto writeBlock = [](archive*, void* self, const void* block, std::size_t length) {
        ArchiveWriter& writer = *static_cast<ArchiveWriter*>(self);
        try {
            if (!writer.m_failure && !writer.m_isAbandoned) {
                writer.m_file.write({static_cast<const char*>(block), length});
            }
        } catch (...) {
            writer.m_failure = std::current_exception();
        }
        return static_cast<la_ssize_t>(length);
    };
    require(choose(m_archive.get(), packing) == ARCHIVE_OK);
    archive_write_set_bytes_per_block(m_archive.get(), 0); // No padding, and no second buffer.
    require(archive_write_open(m_archive.get(), this, nullptr, writeBlock, nullptr) == ARCHIVE_OK);
}

ArchiveWriter::~ArchiveWriter()
{
    // Freeing the archive completes it, and the reader of a pipe would then take a part for the whole.
    m_isAbandoned = true;
    m_archive.reset();
}

void ArchiveWriter::require(bool succeeded) const
{
    if (m_failure) {
        std::rethrow_exception(m_failure);
    }
    if (!succeeded) {
        m_file.fail(EIO);
    }
}

void ArchiveWriter::beginFile(const std::string& name, Index bytes)
{
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
    if (!entry) {
        throw std::bad_alloc();
    }
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | 0644U);
    archive_entry_set_size(entry.get(), bytes);
    require(archive_write_header(m_archive.get(), entry.get()) == ARCHIVE_OK);
}

void ArchiveWriter::write(std::string_view bytes)
{
    // libarchive passes lengths to zlib in 32 bits.
    constexpr std::size_t mostBytes = std::size_t{1} << 30U;
    for (std::size_t done = 0; done < bytes.size(); done += mostBytes) {
        const std::string_view piece = bytes.substr(done, mostBytes);
        require(archive_write_data(m_archive.get(), piece.data(), piece.size()) == std::ssize(piece));
    }
}

void ArchiveWriter::finish()
{
    require(archive_write_close(m_archive.get()) == ARCHIVE_OK);
}

} // namespace spamm
