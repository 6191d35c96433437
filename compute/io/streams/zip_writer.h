#pragma once

#include "compute/core/index.h"

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace spamm {

/// A member whose bytes are made while the archive is written.
struct ZipMember {
    std::string name;
    std::string head; ///< Its first bytes.
    Index restBytes = 0;

    /// The next piece of the rest, which is good until the next call. Pieces may be empty.
    std::function<std::string_view()> nextPiece = {};
};

/// Without compression, through an OutputFile, and as zip64 where the size calls for it.
void writeZip(const std::filesystem::path& path, std::span<const ZipMember> members);

} // namespace spamm
