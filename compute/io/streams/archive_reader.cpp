#include "compute/io/streams/archive_reader.h"

#include "compute/core/errors.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <limits>
#include <new>

namespace spamm {
namespace {

/// Small enough to stay in the cache between being read, checked and copied.
constexpr std::size_t blockBytes = std::size_t{128} << 10U;

/// libarchive converts names to the thread's locale, and loses those that the locale cannot spell.
class Utf8Names {
public:
    Utf8Names() : m_before(uselocale(utf8())) {}
    ~Utf8Names() { uselocale(m_before); }
    Utf8Names(const Utf8Names&) = delete;
    Utf8Names& operator=(const Utf8Names&) = delete;

private:
    static locale_t utf8()
    {
        static auto* const locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
        return locale;
    }

    locale_t m_before;
};

} // namespace

class ArchiveReader::FileStream final : public ByteStream {
public:
    FileStream(std::shared_ptr<ArchiveReader> archive, std::string name)
        : ByteStream(std::move(name)), m_reader(std::move(archive)), m_size(m_reader->m_fileSize)
    {
    }

    Index sizeBound() const override { return m_size.value_or(std::numeric_limits<Index>::max()); }

    double fraction() const override
    {
        return m_size ? static_cast<double>(m_fetched) / (static_cast<double>(*m_size) + 1.0)
                      : m_reader->m_packed->fraction();
    }

protected:
    Index fetch(std::span<char> buffer) override
    {
        if (m_hasEnded) {
            return 0;
        }
        const Index count = m_reader->read(buffer);
        m_fetched += count;
        m_hasEnded = count < std::ssize(buffer);
        if (!m_hasEnded && m_fetched == m_size) {
            // Only a read that finds the end verifies the checksum.
            std::array<char, 1> beyond{};
            m_fetched += m_reader->read(beyond);
            m_hasEnded = true;
        }
        if (m_size && m_fetched > *m_size) {
            throw InputError(fmt::format("{}: the archive is damaged: a file is longer than it declares", name()));
        }
        return count;
    }

private:
    std::shared_ptr<ArchiveReader> m_reader;
    std::optional<Index> m_size;
    Index m_fetched = 0;
    bool m_hasEnded = false;
};

ArchiveReader::ArchiveReader(std::string name, ByteStream* packed)
    : m_name(std::move(name)), m_packed(packed), m_archive(archive_read_new(), archive_read_free)
{
    if (!m_archive) {
        throw std::bad_alloc();
    }
}

ArchiveReader::ArchiveReader(const std::filesystem::path& zip) : ArchiveReader(zip.string(), nullptr)
{
    archive_read_support_format_zip_seekable(m_archive.get());
    if (archive_read_open_filename(m_archive.get(), zip.c_str(), blockBytes) != ARCHIVE_OK) {
        fail();
    }
}

ArchiveReader::ArchiveReader(std::span<const char> zip, std::string name) : ArchiveReader(std::move(name), nullptr)
{
    archive_read_support_format_zip_seekable(m_archive.get());
    if (archive_read_open_memory(m_archive.get(), zip.data(), zip.size()) != ARCHIVE_OK) {
        fail();
    }
}

ArchiveReader::ArchiveReader(ByteStream& stream, Packing packing) : ArchiveReader(stream.name(), &stream)
{
    if (packing == Packing::Tar) {
        archive_read_support_format_tar(m_archive.get());
    } else {
        archive_read_support_filter_bzip2(m_archive.get());
        archive_read_support_filter_gzip(m_archive.get());
        archive_read_support_filter_xz(m_archive.get());
        archive_read_support_filter_zstd(m_archive.get());
        archive_read_support_format_raw(m_archive.get());
        archive_read_support_format_empty(m_archive.get());
    }
    m_block.resize(blockBytes);
    const auto nextBlock = [](archive*, void* self, const void** block) -> la_ssize_t {
        ArchiveReader& reader = *static_cast<ArchiveReader*>(self);
        try {
            *block = reader.m_block.data();
            return reader.m_packed->read(reader.m_block);
        } catch (...) {
            reader.m_failure = std::current_exception();
            return ARCHIVE_FATAL;
        }
    };
    if (archive_read_open(m_archive.get(), this, nullptr, nextBlock, nullptr) != ARCHIVE_OK) {
        fail();
    }
}

void ArchiveReader::fail() const
{
    if (m_failure) {
        std::rethrow_exception(m_failure);
    }
    const char* reported = archive_error_string(m_archive.get());
    const std::string_view cause = reported ? reported : "no cause is known";
    throw InputError(fmt::format("{}: the archive is truncated, damaged or cannot be read: {}", m_name,
                                 cause.substr(0, cause.find('\n'))));
}

std::optional<std::string> ArchiveReader::nextFile()
{
    const Utf8Names names;
    for (archive_entry* entry = nullptr;;) {
        const int status = archive_read_next_header(m_archive.get(), &entry);
        if (status == ARCHIVE_EOF) {
            return std::nullopt;
        }
        if ((status != ARCHIVE_OK && status != ARCHIVE_WARN) || !archive_entry_pathname(entry)) {
            fail();
        }
        if (archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry)) {
            const bool hasSize = archive_entry_size_is_set(entry) != 0 || m_packed == nullptr;
            m_fileSize = hasSize ? std::optional(std::max<Index>(archive_entry_size(entry), 0)) : std::nullopt;
            return archive_entry_pathname(entry);
        }
    }
}

Index ArchiveReader::read(std::span<char> buffer)
{
    const Index count = archive_read_data(m_archive.get(), buffer.data(), buffer.size());
    if (count < 0) {
        fail();
    }
    return count;
}

std::unique_ptr<ByteStream> ArchiveReader::openPresentFile(std::shared_ptr<ArchiveReader> archive, std::string name)
{
    return std::make_unique<FileStream>(std::move(archive), std::move(name));
}

} // namespace spamm
