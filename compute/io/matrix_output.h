#pragma once

#include "compute/core/index.h"
#include "compute/core/progress.h"
#include "compute/io/output_file.h"

#include <memory>
#include <span>
#include <string>

struct z_stream_s; // NOLINT(readability-identifier-naming): zlib's name

namespace spamm {

/// An OutputFile for long writes: it reports progress, and is gzipped if its name ends in .gz.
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
    struct EndDeflate {
        void operator()(z_stream_s* stream) const;
    };

    void deflateIntoFile(std::string_view bytes, int flush);

    OutputFile m_file;
    Progress m_progress;
    std::string m_activity;
    std::unique_ptr<z_stream_s, EndDeflate> m_gzip;
};

} // namespace spamm
