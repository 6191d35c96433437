#include "compute/io/matrix_output.h"

#include "compute/io/number_text.h"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <new>

namespace spamm {

void MatrixOutput::EndDeflate::operator()(z_stream_s* stream) const
{
    deflateEnd(stream);
    delete stream;
}

MatrixOutput::MatrixOutput(const std::filesystem::path& target, Progress progress)
    : m_file(target), m_progress(std::move(progress)), m_activity("Writing " + target.filename().string())
{
    if (lowerCase(target.extension().string()) == ".gz") {
        constexpr int gzipWindow = MAX_WBITS + 16;
        m_gzip.reset(new z_stream{});
        // Digits gain little from a slower search.
        if (deflateInit2(m_gzip.get(), Z_BEST_SPEED, Z_DEFLATED, gzipWindow, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
            throw std::bad_alloc();
        }
    }
}

void MatrixOutput::write(std::string_view bytes)
{
    if (m_gzip) {
        deflateIntoFile(bytes, Z_NO_FLUSH);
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
    if (m_gzip) {
        deflateIntoFile({}, Z_FINISH);
    }
    m_file.commit();
}

void MatrixOutput::deflateIntoFile(std::string_view bytes, int flush)
{
    m_gzip->next_in = reinterpret_cast<const Bytef*>(bytes.data());
    m_gzip->avail_in = static_cast<uInt>(bytes.size());
    std::array<char, 16384> packed{};
    do {
        m_gzip->next_out = reinterpret_cast<Bytef*>(packed.data());
        m_gzip->avail_out = packed.size();
        deflate(m_gzip.get(), flush);
        m_file.write({packed.data(), packed.size() - m_gzip->avail_out});
    } while (m_gzip->avail_out == 0);
}

} // namespace spamm
