#pragma once

#include "compute/io/text/text_reader.h"
#include "compute/sources/sparse_source.h"

#include <string_view>

namespace spamm {

/// What the banner and the size line declare.
struct MatrixMarketHead {
    bool hasBanner = false;
    bool coordinate = true; ///< Otherwise an array, column by column.
    bool pattern = false;   ///< Entries have no value, and stand for 1.
    Symmetry symmetry = Symmetry::General;
    std::optional<Symmetry> ofImaginaryPart; ///< Set for a complex matrix.
    Index rows = 0;
    Index cols = 0;
    Index entries = 0; ///< That the file stores.
    Index sizeLine = 0;
};

bool hasMatrixMarketBanner(std::string_view text);

/// For a line without leading blanks.
constexpr bool isBlankOrComment(std::string_view line)
{
    return line.empty() || line.front() == '%' || line.front() == '#';
}

/// Reads up to and including the size line.
MatrixMarketHead readMatrixMarketHead(TextReader& reader);

} // namespace spamm
