#pragma once

#include "compute/io/streams/byte_stream.h"

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace spamm {

/// Throws InputError unless the file is a zip archive.
std::vector<std::string> zipMembers(const std::filesystem::path& archive);

/// The stream bears the name of the archive. Each has a handle of its own, so threads may read several at once.
std::unique_ptr<ByteStream> openZipMember(const std::filesystem::path& archive, const std::string& member);

/// Of an archive in memory, which must outlive the stream.
std::unique_ptr<ByteStream> openZipMember(std::span<const char> archive, const std::string& name,
                                          const std::string& member);

} // namespace spamm
