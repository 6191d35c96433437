#include "compute/io/streams/byte_stream.h"

#include "compute/io/read_limits.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <limits>
#include <optional>
#include <system_error>

namespace spamm {
namespace {

/// zlib hands on a file that is not gzipped as it is. libarchive would not verify the checksum of one that is, and so
/// would give wrong numbers for a damaged file.
class FileStream final : public ByteStream {
public:
    explicit FileStream(const std::filesystem::path& path)
        : ByteStream(path.string()), m_file(gzopen(path.c_str(), "rbe"), gzclose)
    {
        if (!m_file) {
            failWithErrno();
        }
        std::error_code notRegular;
        if (const auto size = std::filesystem::file_size(path, notRegular); !notRegular && size > 0) {
            m_fileSize = static_cast<Index>(size);
        }
        gzbuffer(m_file.get(), 1U << 17U);
        m_compressed = gzdirect(m_file.get()) == 0;
        throwIfFailed();
    }

    Index sizeBound() const override
    {
        if (!m_fileSize) {
            return std::numeric_limits<Index>::max();
        }
        return m_compressed ? *m_fileSize * bestDeflateRatio : *m_fileSize;
    }

    double fraction() const override
    {
        return m_fileSize ? static_cast<double>(gzoffset(m_file.get())) / static_cast<double>(*m_fileSize) : 0.0;
    }

    bool isPlainFile() const override { return m_fileSize && !m_compressed; }

protected:
    Index fetch(std::span<char> buffer) override
    {
        const auto count = static_cast<Index>(gzfread(buffer.data(), 1, buffer.size(), m_file.get()));
        throwIfFailed();
        m_fetched += count;
        if (m_compressed && m_fileSize &&
            m_fetched > std::max(gzipAllowanceBytes, maxGzipExpansion * gzoffset(m_file.get()))) {
            throw InputError(fmt::format("{}: decompresses to more than the limit of {} MiB and {} times its own size; "
                                         "unpack it with gunzip first",
                                         name(), gzipAllowanceBytes >> 20, maxGzipExpansion));
        }
        return count;
    }

private:
    [[noreturn]] void failWithErrno() const
    {
        throw InputError(fmt::format("{}: cannot be read: {}", name(), std::generic_category().message(errno)));
    }

    void throwIfFailed() const
    {
        int code = Z_OK;
        gzerror(m_file.get(), &code);
        if (code == Z_ERRNO) {
            failWithErrno();
        }
        if (code != Z_OK) {
            throw InputError(
                fmt::format("{}: the gzip data are {}", name(), code == Z_BUF_ERROR ? "truncated" : "damaged"));
        }
    }

    std::unique_ptr<gzFile_s, int (*)(gzFile)> m_file;
    std::optional<Index> m_fileSize;
    bool m_compressed = false;
    Index m_fetched = 0;
};

} // namespace

Index ByteStream::read(std::span<char> buffer)
{
    const std::size_t held = m_peeked.copy(buffer.data(), buffer.size());
    m_peeked.erase(0, held);
    return static_cast<Index>(held) + (held < buffer.size() ? fetch(buffer.subspan(held)) : 0);
}

std::string_view ByteStream::peek(Index count)
{
    if (const Index held = std::ssize(m_peeked); held < count) {
        m_peeked.resize(count);
        m_peeked.resize(held + fetch(std::span(m_peeked).subspan(held)));
    }
    return std::string_view(m_peeked).substr(0, count);
}

void ByteStream::report(const Progress& progress) const
{
    progress.report("Reading " + std::filesystem::path(m_name).filename().string(), std::clamp(fraction(), 0.0, 1.0));
}

std::unique_ptr<ByteStream> openFile(const std::filesystem::path& path)
{
    return std::make_unique<FileStream>(path);
}

} // namespace spamm
