#pragma once

#include "compute/core/index.h"
#include "compute/core/progress.h"

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace spamm {

/// Bytes that are read once, from front to back. Every failure throws InputError, naming the stream.
class ByteStream {
public:
    virtual ~ByteStream() = default;
    ByteStream(const ByteStream&) = delete;
    ByteStream& operator=(const ByteStream&) = delete;

    const std::string& name() const { return m_name; }

    /// Once it is known which part of the file is being read.
    void rename(std::string name) { m_name = std::move(name); }

    /// Fills the buffer, unless the stream ends first. Returns the number of bytes.
    Index read(std::span<char> buffer);

    /// Up to `count` of the next bytes, without consuming them.
    std::string_view peek(Index count);

    /// Throws Cancelled once a stop is requested.
    void report(const Progress& progress) const;

    /// The stream holds no more bytes than this, so a larger declared size is false before anything is allocated.
    virtual Index sizeBound() const = 0;

    /// How much has been read, from 0 to 1; 0 where the size is unknown.
    virtual double fraction() const = 0;

    /// Whether these are the bytes of the regular file name(), which a library may then open for itself.
    virtual bool isPlainFile() const { return false; }

protected:
    explicit ByteStream(std::string name) : m_name(std::move(name)) {}

    /// As read().
    virtual Index fetch(std::span<char> buffer) = 0;

private:
    std::string m_name;
    std::string m_peeked;
};

/// Opens a file or a pipe, and decompresses it if it is gzipped.
std::unique_ptr<ByteStream> openFile(const std::filesystem::path& path);

} // namespace spamm
